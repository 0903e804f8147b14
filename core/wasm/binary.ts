/** WebAssembly's binary format. Nothing outside this folder knows an opcode. */
import { MAX_PAGES } from '../memory/heap.ts';

export const I32 = 'i32';
export const I64 = 'i64';
export const F64 = 'f64';
export const V128 = 'v128';
export type I32 = typeof I32;
export type I64 = typeof I64;
export type F64 = typeof F64;
export type V128 = typeof V128;
export type NumberType = I32 | I64 | F64;
export type MachineType = NumberType | V128;

const TYPE_CODES: Record<MachineType, number> = { i32: 0x7f, i64: 0x7e, f64: 0x7c, v128: 0x7b };

export const Op = {
  unreachable: 0x00,
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  call: 0x10,
  select: 0x1b,
  localGet: 0x20,
  localSet: 0x21,
  noResult: 0x40,
} as const;

/** Instructions by name: for i32, for i64 and for f64. Integer forms are signed unless the name ends in U. */
const INSTRUCTIONS = {
  eqz: [0x45, 0x50],
  eq: [0x46, 0x51, 0x61],
  ne: [0x47, 0x52, 0x62],
  lt: [0x48, 0x53, 0x63],
  ltU: [0x49, 0x54],
  gt: [0x4a, 0x55, 0x64],
  gtU: [0x4b, 0x56],
  le: [0x4c, 0x57, 0x65],
  leU: [0x4d, 0x58],
  ge: [0x4e, 0x59, 0x66],
  geU: [0x4f, 0x5a],
  clz: [0x67, 0x79],
  ctz: [0x68, 0x7a],
  popcnt: [0x69, 0x7b],
  add: [0x6a, 0x7c, 0xa0],
  sub: [0x6b, 0x7d, 0xa1],
  mul: [0x6c, 0x7e, 0xa2],
  div: [0x6d, 0x7f, 0xa3],
  divU: [0x6e, 0x80],
  rem: [0x6f, 0x81],
  remU: [0x70, 0x82],
  and: [0x71, 0x83],
  or: [0x72, 0x84],
  xor: [0x73, 0x85],
  shl: [0x74, 0x86],
  shr: [0x75, 0x87],
  shrU: [0x76, 0x88],
  rotl: [0x77, 0x89],
} satisfies Record<string, number[]>;

export type Instruction = keyof typeof INSTRUCTIONS;

const COLUMN: Record<MachineType, number> = { i32: 0, i64: 1, f64: 2, v128: 3 };

export const opcodeOf = (name: Instruction, type: MachineType): number => INSTRUCTIONS[name][COLUMN[type]];

const DEMOTE = 0xb6;
const PROMOTE = 0xbb;

/** Instructions of one operand that exist for one type only, or change the type. */
export const UNARY = {
  abs: [0x99],
  neg: [0x9a],
  ceil: [0x9b],
  floor: [0x9c],
  trunc: [0x9d],
  nearest: [0x9e],
  sqrt: [0x9f],
  roundToF32: [DEMOTE, PROMOTE],
  wrap: [0xa7],
  extend: [0xac],
  extendU: [0xad],
  i64ToF64: [0xb9],
  i64ToF32: [0xb4, PROMOTE],
  f64ToI64: [0xfc, 0x06],
  f64Bits: [0xbd],
  f32Bits: [DEMOTE, 0xbc],
  f64FromBits: [0xbf],
} as const;

/** What a load reads and a store writes. A 32-bit float is an f64 once loaded. */
export const ACCESSES = {
  u8: { type: I32, load: 0x2d, store: 0x3a },
  i8: { type: I32, load: 0x2c, store: 0x3a },
  u16: { type: I32, load: 0x2f, store: 0x3b },
  i16: { type: I32, load: 0x2e, store: 0x3b },
  i32: { type: I32, load: 0x28, store: 0x36 },
  i8as64: { type: I64, load: 0x30, store: 0x3c },
  i16as64: { type: I64, load: 0x32, store: 0x3d },
  i32as64: { type: I64, load: 0x34, store: 0x3e },
  i64: { type: I64, load: 0x29, store: 0x37 },
  f32: { type: F64, load: 0x2a, store: 0x38 },
  f64: { type: F64, load: 0x2b, store: 0x39 },
} as const;

export type Access = keyof typeof ACCESSES;
export type AccessType<A extends Access> = (typeof ACCESSES)[A]['type'];

export const loadCode = (access: Access, offset: number): number[] => [
  ...[ACCESSES[access].load, 0, ...unsigned(offset)],
  ...(access === 'f32' ? [PROMOTE] : []),
];

export const storeCode = (access: Access, offset: number): number[] => [
  ...(access === 'f32' ? [DEMOTE] : []),
  ...[ACCESSES[access].store, 0, ...unsigned(offset)],
];

export const LOAD_V128 = [0xfd, 0x00, 0, 0];
export const STORE_V128 = [0xfd, 0x0b, 0, 0];
export const MEMORY_COPY = [0xfc, 0x0a, 0, 0];

export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(Math.floor(value / 0x80))];
}

function signed(value: bigint): number[] {
  const low = Number(value & 0x7fn);
  return value >= -64n && value < 64n ? [low] : [low | 0x80, ...signed(value >> 7n)];
}

export function constantCode(type: NumberType, value: number | bigint): number[] {
  if (type === F64) return [0x44, ...new Uint8Array(Float64Array.of(Number(value)).buffer)];
  return type === I32
    ? [0x41, ...signed(BigInt.asIntN(32, BigInt(value)))]
    : [0x42, ...signed(BigInt.asIntN(64, BigInt(value)))];
}

export interface Signature {
  readonly params: readonly MachineType[];
  readonly result: MachineType | undefined;
}

export interface FunctionBody extends Signature {
  /** Shown by profilers. */
  readonly name: string;
  readonly locals: readonly MachineType[];
  readonly code: readonly number[];
}

const sized = (bytes: readonly number[]): number[] => unsigned(bytes.length).concat(bytes);
const list = (items: readonly (readonly number[])[]): number[] => unsigned(items.length).concat(items.flat());
const text = (name: string): number[] => sized([...Buffer.from(name)]);
const section = (id: number, bytes: readonly number[]): number[] => [id].concat(sized(bytes));

const signatureCode = ({ params, result }: Signature): number[] => [
  0x60,
  ...sized(params.map((type) => TYPE_CODES[type])),
  ...sized(result ? [TYPE_CODES[result]] : []),
];

/** A module that imports `env.memory` and the functions `env[0]`, `env[1]`…, and exports `body` as `run`. */
export function encodeModule(imports: readonly Signature[], body: FunctionBody): Uint8Array {
  const index = unsigned(imports.length);
  const sharedMemory = [...text('env'), ...text('memory'), 0x02, 0x03, 1, ...unsigned(MAX_PAGES)];
  const functionImports = imports.map((_, i) => [...text('env'), ...text(String(i)), 0x00, ...unsigned(i)]);
  const code = list(body.locals.map((type) => [1, TYPE_CODES[type]])).concat(body.code, Op.end);
  return Uint8Array.from(
    [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
      section(1, list([...imports, body].map(signatureCode))),
      section(2, list([sharedMemory, ...functionImports])),
      section(3, list([index])),
      section(7, list([[...text('run'), 0x00, ...index]])),
      section(10, [1].concat(sized(code))),
      section(0, [...text('name'), ...section(1, list([[...index, ...text(body.name)]]))]),
    ),
  );
}
