/** Rebuilds the chains of a group table, whose entries start with the next entry's offset and then their hash. */
export function relinkEntries(heads: usize, mask: u32, entries: usize, width: u32, end: u32): void {
  for (let offset = width; offset < end; offset += width) {
    const head = heads + ((load<u32>(entries + offset, 4) & mask) << 2);
    store<u32>(entries + offset, load<u32>(head));
    store<u32>(head, offset);
  }
}

function hashBytes(start: usize, length: i32): u32 {
  let hash = u64(length);
  for (let at = 0; at < length; at += 8) {
    const word = load<u64>(start + at);
    hash = (hash ^ (hash >> 32) ^ (length - at < 8 ? word << (64 - ((length - at) << 3)) : word)) * 0x9e3779b97f4a7c15;
  }
  return u32(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> 32);
}

function areEqual(a: usize, b: usize, length: i32): bool {
  for (let at = 0; at < length; at += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differing !== 0) return at + ctz(differing) >= length;
  }
  return true;
}

function isNullAt(valid: usize, row: i32): bool {
  return valid !== 0 && load<u8>(valid + row) === 0;
}

/**
 * Gives each distinct string, and NULL, a 16-bit code, and lists the first row of each in `firsts`. It gives the number
 * of codes, or -1 if there would be over `limit`. `slots` is a zeroed table of `mask + 1` u16s, more than `limit`.
 */
export function encodeDictionary(
  codes: usize,
  firsts: usize,
  offsets: usize,
  bytes: usize,
  valid: usize,
  count: i32,
  limit: i32,
  slots: usize,
  mask: u32,
): i32 {
  let size = 0;
  for (let row = 0; row < count; row++) {
    const start = load<i32>(offsets + (row << 2));
    const length = load<i32>(offsets + (row << 2), 4) - start;
    let slot = hashBytes(bytes + start, length) & mask;
    let code = i32(load<u16>(slots + (slot << 1))) - 1;
    while (code >= 0) {
      const first = load<i32>(firsts + (code << 2));
      const other = load<i32>(offsets + (first << 2));
      const sameShape =
        load<i32>(offsets + (first << 2), 4) - other === length && isNullAt(valid, first) === isNullAt(valid, row);
      if (sameShape && areEqual(bytes + start, bytes + other, length)) break;
      slot = (slot + 1) & mask;
      code = i32(load<u16>(slots + (slot << 1))) - 1;
    }
    if (code < 0) {
      if (size === limit) return -1;
      code = size++;
      store<u16>(slots + (slot << 1), size);
      store<u32>(firsts + (code << 2), row);
    }
    store<u16>(codes + (row << 1), code);
  }
  return size;
}
