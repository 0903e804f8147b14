/** Copies forwards in steps of 16, so it reads and writes up to 16 bytes past the ends. */
export function copyWide(out: usize, from: usize, size: usize): void {
  let done: usize = 0;
  do {
    v128.store(out + done, v128.load(from + done));
    done += 16;
  } while (done < size);
}

/** Stores the low `width` bytes of `value`, and may overwrite up to 8. */
export function storeLow(out: usize, index: u32, width: u32, value: u64): void {
  store<u64>(out + index * width, value);
}

/** The address after the variable-length integer at `at`. It is at most 10 bytes on. */
export function varintEnd(at: usize): usize {
  let end = at;
  while (load<i8>(end) < 0 && end - at < 9) end++;
  return end + 1;
}

export function varintAt(at: usize): u64 {
  let value: u64 = 0;
  for (let end = varintEnd(at); end > at; end--) value = (value << 7) | (load<u8>(end - 1) & 0x7f);
  return value;
}
