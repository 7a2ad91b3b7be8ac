#include "lite/importers/tflite/flex_map.h"

#include <flatbuffers/flexbuffers.h>
#include <gmock/gmock.h>

#include "lite/utils/str.h"

namespace skiff::tflite {
namespace {

// A line for each attribute.
std::optional<std::vector<std::string>> Read(const std::vector<uint8_t>& bytes) {
  const auto attributes = ReadFlexMap(std::as_bytes(std::span(bytes)));
  if (!attributes) return std::nullopt;
  std::vector<std::string> lines;
  for (const CustomAttributeAttrs& item : *attributes) {
    lines.push_back(Str(item.name, "|", Join(item.ints), "|", Join(item.floats), "|", item.bytes));
  }
  return lines;
}

std::vector<uint8_t> EveryKind() {
  flexbuffers::Builder builder;
  builder.Map([&] {
    builder.Int("a", -300);
    builder.UInt("b", 200);
    builder.Float("c", 0.5f);
    builder.Bool("d", true);
    builder.String("e", "text");
    builder.IndirectInt("f", -2);
    builder.IndirectDouble("g", 0.1);
    builder.Vector("h", [&] {
      builder.Int(-1);
      builder.String("skipped");
      builder.Float(1.5f);
    });
    const int16_t shorts[] = {-7, 8, 9};
    const float floats[] = {2.5f, 3.5f};
    const bool bools[] = {true, false};
    builder.Vector("i", shorts, std::size(shorts));
    builder.Vector("j", floats, std::size(floats));
    builder.Vector("k", bools, std::size(bools));
    builder.FixedTypedVector("l", shorts, std::size(shorts));
    builder.FixedTypedVector("m", floats, std::size(floats));
    builder.Map("n", [] {});
  });
  builder.Finish();
  return builder.GetBuffer();
}

TEST(FlexMap, ReadsWhatFlatBuffersWrites) {
  EXPECT_THAT(
      Read(EveryKind()),
      testing::Optional(testing::ElementsAre(
          "a|-300||", "b|200||", "c||0.5|", "d|1||", "e|||text", "f|-2||", "g||0.1|", "h|-1|1.5|",
          "i|-7, 8, 9||", "j||2.5, 3.5|", "k|1, 0||", "l|-7, 8, 9||", "m||2.5, 3.5|", "n|||")));
}

TEST(FlexMap, RefusesAMapThatLacksItsStart) {
  for (std::vector<uint8_t> bytes = EveryKind(); !bytes.empty();) {
    bytes = {bytes.begin() + 1, bytes.end()};
    EXPECT_EQ(Read(bytes), std::nullopt) << bytes.size();
  }
}

TEST(FlexMap, RefusesValuesThatAreSharedTooOften) {
  flexbuffers::Builder builder(256, flexbuffers::BUILDER_FLAG_SHARE_ALL);
  builder.Map([&] {
    for (int i = 0; i < 100; ++i) builder.String(Str(i).c_str(), std::string(1000, 'x'));
  });
  builder.Finish();
  EXPECT_EQ(Read(builder.GetBuffer()), std::nullopt);
}

}  // namespace
}  // namespace skiff::tflite
