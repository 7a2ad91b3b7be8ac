#include "lite/utils/file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>

#include "lite/utils/error.h"

namespace skiff {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

[[noreturn]] void FailTo(const char* action, const std::string& path, int error) {
  Fail("cannot ", action, " '", path, "': ", std::strerror(error));
}

bool Fill(const File& file, std::span<const std::byte> content) {
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
}

// The file gets its name only when it is whole, so a writer that is killed leaves nothing.
bool WriteUnnamed(const std::string& folder, const std::string& path,
                  std::span<const std::byte> content) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  const File file(fdopen(descriptor, "wb"));
  if (!file) close(descriptor);
  return Fill(file, content) && linkat(AT_FDCWD, Str("/proc/self/fd/", descriptor).c_str(),
                                       AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

Buffer ReadFile(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) FailTo("read", path, errno);
  if (S_ISDIR(status.st_mode)) FailTo("read", path, EISDIR);
  // Opening a pipe would wait for a writer.
  Require(S_ISREG(status.st_mode), "cannot read '", path, "': it is not a regular file");
  const File file(std::fopen(path.c_str(), "rbe"));
  if (!file || fstat(fileno(file.get()), &status) != 0) FailTo("read", path, errno);
  Buffer content(status.st_size);
  const size_t count = std::fread(content.data(), 1, content.size(), file.get());
  if (std::ferror(file.get()) != 0) FailTo("read", path, errno);
  content.Resize(count);
  return content;
}

void WriteFileAtomically(const std::string& path, std::span<const std::byte> content) {
  // Renaming would put a plain file in the place of a device or a pipe.
  struct stat status = {};
  Require(stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode),
          "cannot write '", path, "': it is not a regular file");
  // Writing past this limit would end the process with a signal.
  if (rlimit most = {}; getrlimit(RLIMIT_FSIZE, &most) == 0 && content.size() > most.rlim_cur) {
    FailTo("write", path, EFBIG);
  }
  const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
  const std::string partial = Str(folder, "skiff-partial-", getpid(), "-",
                                  std::chrono::steady_clock::now().time_since_epoch().count());
  // FAT and NFS have no unnamed files.
  const bool whole = WriteUnnamed(folder, partial, content) ||
                     Fill(File(std::fopen(partial.c_str(), "wbxe")), content);
  if (!whole || std::rename(partial.c_str(), path.c_str()) != 0) {
    const int error = errno;
    std::remove(partial.c_str());
    FailTo("write", path, error);
  }
}

}  // namespace skiff
