// Murmur3 (32-bit), XXH64 and the xorshift generator, each with Spark's choices, so that values equal Spark's.

function murmurMix(hash: u32, word: u32): u32 {
  return rotl<u32>(hash ^ (rotl<u32>(word * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5 + 0xe6546b64;
}

function murmurFinish(hash: u32, length: u32): u32 {
  let mixed = hash ^ length;
  mixed = (mixed ^ (mixed >> 16)) * 0x85ebca6b;
  mixed = (mixed ^ (mixed >> 13)) * 0xc2b2ae35;
  return mixed ^ (mixed >> 16);
}

export function murmurInt(value: u32, seed: i64): i64 {
  return i32(murmurFinish(murmurMix(u32(seed), value), 4));
}

export function murmurLong(value: u64, seed: i64): i64 {
  return i32(murmurFinish(murmurMix(murmurMix(u32(seed), u32(value)), u32(value >> 32)), 8));
}

/** Unlike the standard algorithm, it mixes each byte of the tail as a whole, signed word. */
export function murmurBytes(bytes: usize, length: i32, seed: i64): i64 {
  let hash = u32(seed);
  let at = 0;
  for (; at + 4 <= length; at += 4) hash = murmurMix(hash, load<u32>(bytes + at));
  for (; at < length; at++) hash = murmurMix(hash, i32(load<i8>(bytes + at)));
  return i32(murmurFinish(hash, length));
}

// In halves, since a JavaScript linter reads this file too.
const PRIME_1: u64 = (u64(0x9e3779b1) << 32) | u64(0x85ebca87);
const PRIME_2: u64 = (u64(0xc2b2ae3d) << 32) | u64(0x27d4eb4f);
const PRIME_3: u64 = (u64(0x165667b1) << 32) | u64(0x9e3779f9);
const PRIME_4: u64 = (u64(0x85ebca77) << 32) | u64(0xc2b2ae63);
const PRIME_5: u64 = (u64(0x27d4eb2f) << 32) | u64(0x165667c5);

function xxRound(lane: u64, word: u64): u64 {
  return rotl<u64>(lane + word * PRIME_2, 31) * PRIME_1;
}

function xxMerge(hash: u64, lane: u64): u64 {
  return (hash ^ xxRound(0, lane)) * PRIME_1 + PRIME_4;
}

function xxMixLong(hash: u64, word: u64): u64 {
  return rotl<u64>(hash ^ xxRound(0, word), 27) * PRIME_1 + PRIME_4;
}

function xxMixInt(hash: u64, word: u32): u64 {
  return rotl<u64>(hash ^ (u64(word) * PRIME_1), 23) * PRIME_2 + PRIME_3;
}

function xxFinish(hash: u64): u64 {
  let mixed = (hash ^ (hash >> 33)) * PRIME_2;
  mixed = (mixed ^ (mixed >> 29)) * PRIME_3;
  return mixed ^ (mixed >> 32);
}

export function xxInt(value: u32, seed: u64): u64 {
  return xxFinish(xxMixInt(seed + PRIME_5 + 4, value));
}

export function xxLong(value: u64, seed: u64): u64 {
  return xxFinish(xxMixLong(seed + PRIME_5 + 8, value));
}

/** Hashes the whole stripes of 32 bytes. */
function xxStripes(bytes: usize, length: i32, seed: u64): u64 {
  let a = seed + PRIME_1 + PRIME_2;
  let b = seed + PRIME_2;
  let c = seed;
  let d = seed - PRIME_1;
  for (let at = 0; at + 32 <= length; at += 32) {
    a = xxRound(a, load<u64>(bytes + at));
    b = xxRound(b, load<u64>(bytes + at, 8));
    c = xxRound(c, load<u64>(bytes + at, 16));
    d = xxRound(d, load<u64>(bytes + at, 24));
  }
  const sum = rotl<u64>(a, 1) + rotl<u64>(b, 7) + rotl<u64>(c, 12) + rotl<u64>(d, 18);
  return xxMerge(xxMerge(xxMerge(xxMerge(sum, a), b), c), d);
}

export function xxBytes(bytes: usize, length: i32, seed: u64): u64 {
  let hash = (length >= 32 ? xxStripes(bytes, length, seed) : seed + PRIME_5) + u64(length);
  let at = length & ~31;
  for (; at + 8 <= length; at += 8) hash = xxMixLong(hash, load<u64>(bytes + at));
  for (; at + 4 <= length; at += 4) hash = xxMixInt(hash, load<u32>(bytes + at));
  for (; at < length; at++) hash = rotl<u64>(hash ^ (u64(load<u8>(bytes + at)) * PRIME_5), 11) * PRIME_1;
  return xxFinish(hash);
}

const SEED_OF_SEEDS = 0x3c074a61;

/** Advances the generator whose word is at `state`, and gives the word. A word of zero is first made from `seed`. */
export function nextRandom(state: usize, seed: u64): u64 {
  let word = load<u64>(state);
  if (word === 0) {
    const low = murmurLong(bswap<u64>(seed), SEED_OF_SEEDS);
    word = (murmurLong(bswap<u64>(seed), low) << 32) | u64(u32(low));
  }
  word ^= word << 21;
  word ^= word >> 35;
  word ^= word << 4;
  store<u64>(state, word);
  return word;
}
