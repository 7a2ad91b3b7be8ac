// A pool, which takes the MAXIMUM or else the average. An item makes a run of one of the `pixels`.
// from, to, size, stride, dilation, pad, pad_after: as in conv_direct.cl.  adaptive, counts_pads.
// INT8, x_zero, multipliers: an int8 average has a mantissa and a shift for each divisor.

// Along one axis: the first position, the number of taps, their step, and a factor of the divisor.
INLINE int4 cover(PARAMETERS, int o, int in, int out, int taps, int step, int gap, int2 pads) {
  if (adaptive) {
    const int first = (long)o * in / out;
    const int count = ((long)(o + 1) * in + out - 1) / out - first;
    return (int4)(first, count, 1, count);
  }
  const int start = o * step - pads.x;
  int4 before = (int4)(0, in, in + pads.y, 0) - start;  // Counts the taps before three limits.
  if (gap > 1) before = (before + gap - 1) / gap;
  before = clamp(before, (int4)0, (int4)taps);
  const int count = before.y - before.x;
  return (int4)(start + before.x * gap, count, gap, counts_pads ? before.z : count);
}

#define COVER(axis, o)                                                          \
  cover(ARGUMENTS, o, from.axis, to.axis, size.axis, stride.axis, dilation.axis, \
        (int2)(pad.axis, pad_after.axis))

kernel void pool(PARAMETERS) {
  const uint runs = (to.w + 3) / 4;
  const int pixel = (uint)get_global_id(0) / runs;
  if (pixel >= pixels) return;
  const int channel = (get_global_id(0) - pixel * runs) * 4;
  const int n = min(4, to.w - channel);
  const int row = (uint)pixel / (uint)to.x, plane = (uint)row / (uint)to.y;
  const int image = (uint)plane / (uint)to.z;
  const int4 across = COVER(x, pixel - row * to.x);
  const int4 down = COVER(y, row - plane * to.y);
  const int4 deep = COVER(z, plane - image * to.z);
  T4 result = (T)(!MAXIMUM ? 0.0f : INT8 ? -255.0f : -INFINITY);
  for (int tz = 0; tz < deep.y; ++tz) {
    for (int ty = 0; ty < down.y; ++ty) {
      const int line = (image * from.z + deep.x + tz * deep.z) * from.y + down.x + ty * down.z;
      for (int tx = 0; tx < across.y; ++tx) {
        const int at = (line * from.x + across.x + tx * across.z) * to.w + channel;
        const T4 v = TO_T4(x_run(x, at, n)) - x_zero;
        result = MAXIMUM ? Max(result, v) : result + v;
      }
    }
  }
#if !MAXIMUM
#if INT8
  const int divisor = across.w * down.w * deep.w;
  result = requantise(result, (int4)multipliers_at(multipliers, 2 * divisor),
                      (int4)multipliers_at(multipliers, 2 * divisor + 1));
#else
  result /= max((float)across.w * down.w * deep.w, 1.0f);  // With pads it may pass 32 bits.
#endif
#endif
  EMIT(result, pixel * to.w + channel, channel, n);
}
