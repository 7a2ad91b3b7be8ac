// Reads the FlexBuffers map in which TensorFlow's converter writes a custom op's attributes.
// FlatBuffers' own reader is of no use here: its verifier accepts keys that never end.
#pragma once

#include <optional>

#include "lite/model/graph.h"

namespace skiff::tflite {

// An attribute for each key, which is empty unless the value is text, a number or a list of
// numbers. Nothing if the bytes are not a whole map.
std::optional<std::vector<CustomAttributeAttrs>> ReadFlexMap(std::span<const std::byte> bytes);

}  // namespace skiff::tflite
