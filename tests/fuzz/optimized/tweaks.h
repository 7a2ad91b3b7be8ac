// Random changes to numbers, lists and attributes, which favour small steps and extremes.
#pragma once

#include "lite/conformance/dice.h"
#include "lite/model/graph.h"

namespace skiff::fuzz {

class Tweaker : public Dice {
 public:
  using Dice::Dice;

  template <class List>
  auto& AnyOf(List& list) {
    return *(list.begin() + Between(0, static_cast<int>(list.end() - list.begin()) - 1));
  }

  void Tweak(bool& flag) { flag = !flag; }
  void Tweak(int64_t& number);
  void Tweak(float& number);
  void Tweak(UnaryFn& fn);
  void Tweak(WindowAxis& axis);
  void Tweak(Extent& extent);
  void Tweak(OpUnion& attributes);

  void Tweak(int32_t& number) {
    int64_t wide = number;
    Tweak(wide);
    number = static_cast<int32_t>(std::clamp<int64_t>(wide, INT32_MIN, INT32_MAX));
  }

  template <class Enum, Enum kLast = Enum::MAX>
  void Tweak(Enum& value) {
    value = static_cast<Enum>(Between(0, Chance(32) ? UINT8_MAX : static_cast<int>(kLast)));
  }

  template <class Item>
  void Tweak(std::vector<Item>& list) {
    if (list.empty() || Chance(10)) {
      list.push_back(list.empty() ? Item() : AnyOf(list));
      Tweak(list.back());
    } else if (Chance(10)) {
      list.erase(list.begin() + (&AnyOf(list) - list.data()));
    } else if (Chance(8)) {
      std::swap(AnyOf(list), AnyOf(list));
    } else {
      Tweak(AnyOf(list));
    }
  }

  template <class... Fields>
  void TweakOne(Fields&... fields) {
    int skipped = Between(0, static_cast<int>(sizeof...(fields)) - 1);
    ((skipped-- == 0 ? Tweak(fields) : void()), ...);
  }
};

}  // namespace skiff::fuzz
