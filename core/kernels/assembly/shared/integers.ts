/** Element `index` of signed integers of `width` bytes, up to 8. It may read 8 bytes. */
export function integerAt(values: usize, width: u32, index: u32): i64 {
  const unused = i64(64 - (width << 3));
  return (load<i64>(values + index * width) << unused) >> unused;
}

export function rowAt(rows: usize, index: u32): u32 {
  return load<u32>(rows + (index << 2));
}

export function startOf(offsets: usize, row: u32): u32 {
  return load<u32>(offsets + (row << 2));
}

export function lengthOf(offsets: usize, row: u32): u32 {
  return load<u32>(offsets + (row << 2), 4) - startOf(offsets, row);
}
