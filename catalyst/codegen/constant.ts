import { internalError, limitExceeded } from '../../core/errors.ts';
import { type MemoryAccount, withArena } from '../../core/memory/arena.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import type { Value } from '../../core/values/value.ts';
import { I32 } from '../../core/wasm/binary.ts';
import { compileKernel, type Kernel } from '../../core/wasm/kernel.ts';
import type { Attribute, Expression } from '../expressions/expression.ts';
import { Allocator } from './allocator.ts';
import { Evaluator } from './evaluator.ts';
import { boxReader, hostFrame, storeBox } from './host-call.ts';
import { cachedByShape } from './kernel-cache.ts';
import { Program } from './program.ts';

interface Context {
  readonly literals: number;
  readonly scratch: Scratch;
}

function compile(program: Program): Kernel<Context> {
  const read = (column: Attribute): never => {
    throw internalError({ detail: `A constant uses the column ${column.name}` });
  };
  return compileKernel<Context>('constant', (g, bind) => {
    const literals = bind(I32, (context) => context.literals);
    const allocator = new Allocator(bind(I32, (context) => context.scratch.handle));
    storeBox(
      g.i32(hostFrame()),
      new Evaluator({ program, literals, allocator }, { read }).evaluate(program.expressions[0]),
    );
    return undefined;
  });
}

/** Planning is outside every memory limit, and cannot be interrupted. */
const MOST_BYTES = 64 << 20;

function accountOf(limit: number): MemoryAccount {
  let used = 0;
  return {
    reserve(size) {
      if (used + size > limit) throw limitExceeded({ what: 'The number of bytes that a constant needs', limit });
      used += size;
    },
    release(size) {
      used -= size;
    },
  };
}

/** The value of an expression that uses no column, computed by the same generated code as any other. */
export function evaluateConstant(expression: Expression, timeZone: string, mostBytes = MOST_BYTES): Value {
  if (expression.kind === 'literal') return expression.value;
  const program = new Program([expression], timeZone);
  const kernel = cachedByShape(`constant ${program.shape}`, () => compile(program));
  return withArena((arena) => {
    kernel({ literals: program.storeLiterals(arena), scratch: new Scratch(arena) });
    return boxReader(expression.type)(hostFrame());
  }, accountOf(mostBytes));
}
