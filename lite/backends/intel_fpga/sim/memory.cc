#include "lite/backends/intel_fpga/sim/memory.h"

#include <cstring>
#include <tuple>

namespace skiff::intel_fpga {
namespace {

constexpr int kReadLatency = 30;
// Longer than the host takes to hear of the list's end, unless a read pushes the words on.
constexpr int kWriteLatency = 1000;
constexpr uint32_t kLongestBurst = 16;  // That a burstcount of five bits may name.
constexpr int kCyclesPerReadWord = 2;
constexpr size_t kMostPendingBursts = 8;
// Three words in twenty cycles are 2.4 bytes a cycle.
constexpr int kWriteCreditPerCycle = 3;
constexpr int kWriteCreditPerWord = 20;

bool IsBurst(uint32_t address, uint32_t words) {
  return address % kWordBytes == 0 && words >= 1 && words <= kLongestBurst;
}

}  // namespace

Memory::Memory(std::span<uint8_t> bytes, uint32_t bus_address, uint32_t stall_seed)
    : bytes_(bytes), bus_address_(bus_address), stalls_(stall_seed != 0), random_(stall_seed) {}

uint8_t* Memory::At(uint32_t address) const {
  const uint64_t offset = address - bus_address_;
  return offset + kWordBytes <= bytes_.size() ? bytes_.data() + offset : nullptr;
}

bool Memory::Stalled(uint64_t& until) {
  if (stalls_ && now_ >= until) {
    // Mostly short, but sometimes long enough for any engine to overtake any other.
    const auto dice = random_() % 4096;
    if (dice < 512) until = now_ + 1 + random_() % (dice < 2 ? 1000 : 4);
  }
  return hung() || now_ < until;
}

bool Memory::KeepsTheRules(const Requests& requests) const {
  const auto read = [](const Requests& r) {
    return std::tie(r.read, r.read_address, r.read_words);
  };
  const auto write = [](const Requests& r) {
    return std::tie(r.write, r.write_address, r.write_words, r.written);
  };
  return (!waiting_.read || read(requests) == read(waiting_)) &&
         (!waiting_.write || write(requests) == write(waiting_)) &&
         (!requests.read || IsBurst(requests.read_address, requests.read_words)) &&
         (!requests.write || IsBurst(requests.write_address, requests.write_words));
}

void Memory::LandWrites(uint64_t due) {
  for (; !posted_.empty() && posted_.front().due <= due; posted_.pop_front()) {
    const Posted& write = posted_.front();
    if (uint8_t* word = At(write.address)) std::memcpy(word, write.word.data(), kWordBytes);
  }
}

void Memory::Clock(const Requests& requests) {
  ++now_;
  offended_ |= !KeepsTheRules(requests);
  waiting_ = requests;
  waiting_.read &= answers_.read_waits;
  waiting_.write &= answers_.write_waits;
  LandWrites(now_);
  ClockReads(requests);
  ClockWrites(requests);
}

void Memory::ClockReads(const Requests& requests) {
  if (requests.read && !answers_.read_waits) {
    LandWrites(UINT64_MAX);
    reads_.push_back({requests.read_address, requests.read_words, now_ + kReadLatency});
  }
  answers_.read_waits = Stalled(request_stall_) || reads_.size() >= kMostPendingBursts;
  answers_.valid = !Stalled(data_stall_) && !reads_.empty() && now_ >= reads_.front().due &&
                   now_ >= next_read_word_;
  // These mean nothing without a valid word.
  answers_.word.fill(static_cast<uint8_t>(now_));
  answers_.error = true;
  if (!answers_.valid) return;

  Burst& burst = reads_.front();
  const uint8_t* word = At(burst.address);
  answers_.error = word == nullptr || next_read_fails_;
  next_read_fails_ = false;
  if (!answers_.error) std::memcpy(answers_.word.data(), word, kWordBytes);
  next_read_word_ = now_ + kCyclesPerReadWord;
  burst.address += kWordBytes;
  if (--burst.words == 0) reads_.pop_front();
}

void Memory::ClockWrites(const Requests& requests) {
  if (requests.write && !answers_.write_waits) {
    if (write_.words == 0) write_ = {requests.write_address, requests.write_words};
    posted_.push_back({write_.address, requests.written, now_ + kWriteLatency});
    write_.address += kWordBytes;
    --write_.words;
    write_credit_ -= kWriteCreditPerWord;
  }
  if (write_credit_ < kWriteCreditPerWord) write_credit_ += kWriteCreditPerCycle;
  answers_.write_waits = Stalled(write_stall_) || write_credit_ < kWriteCreditPerWord;
}

}  // namespace skiff::intel_fpga
