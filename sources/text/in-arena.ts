import { Arena } from '../../core/connector/index.ts';

export async function inArena<T>(use: (arena: Arena) => Promise<T>): Promise<T> {
  const arena = new Arena();
  try {
    return await use(arena);
  } finally {
    arena.dispose();
  }
}
