// Reads the elements of ONNX tensors, wherever the file keeps them.
#pragma once

#include "lite/importers/onnx/onnx.pb.h"
#include "lite/importers/onnx/source.h"
#include "lite/importers/source_file.h"

namespace skiff::onnx {

class TensorReader {
 public:
  explicit TensorReader(std::filesystem::path model) : model_(std::move(model)) {}

  // Takes the raw data out of `proto` instead of copying it.
  SourceTensor Read(pb::Tensor& proto);

 private:
  SharedBytes ReadElements(pb::Tensor& proto, DType type, int64_t count);
  SharedBytes ReadExternal(const pb::Tensor& proto, uint64_t size, size_t alignment);

  std::filesystem::path model_;
  std::map<std::filesystem::path, SourceFile> external_files_;
};

}  // namespace skiff::onnx
