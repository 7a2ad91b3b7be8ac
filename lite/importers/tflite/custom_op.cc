#include "lite/importers/tflite/custom_op.h"

#include "lite/builder/custom_call.h"
#include "lite/importers/tflite/flex_map.h"
#include "lite/utils/text.h"

namespace skiff::tflite {

Results ConvertCustomOp(const std::string& name, const SourceOp& op) {
  CustomCall call(name);
  call.Attribute("custom_options").bytes = AsText(op.custom_options());
  // Converters other than TensorFlow's write anything there.
  if (const auto attributes = ReadFlexMap(op.custom_options())) {
    for (const CustomAttributeAttrs& attribute : *attributes) {
      call.Attribute(attribute.name) = attribute;
    }
  }
  std::vector<Expr> inputs(op.input_count());
  for (int i = 0; i < op.input_count(); ++i) inputs[i] = op.Optional(i);
  return std::move(call).Emit(op.builder(), inputs, op.output_count());
}

}  // namespace skiff::tflite
