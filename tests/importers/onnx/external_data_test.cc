#include "lite/importers/onnx/onnx.pb.h"
#include "lite/importers/onnx/onnx_importer.h"
#include "tests/support/tensors.h"

namespace skiff::onnx {
namespace {

TEST(OnnxExternalData, AModelInMemoryReadsNoFiles) {
  pb::Model model;
  model.add_opset_import()->set_version(18);
  pb::Tensor& weights = *model.mutable_graph()->add_initializer();
  weights.set_data_type(1);
  weights.set_data_location(1);
  pb::Tensor::Entry& entry = *weights.add_external_data();
  entry.set_key("location");
  entry.set_value("weights.bin");
  const std::string bytes = model.SerializeAsString();
  EXPECT_ERROR(Import({"model buffer", CopyBytes(bytes.data(), bytes.size()), bytes.size()}, {}),
               "load the model from its path");
}

}  // namespace
}  // namespace skiff::onnx
