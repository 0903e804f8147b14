import { sharedCounter } from '../scheduler/task.ts';

/** Settles a race: either a thread joins a stage, or the stage ends without it. Whoever shuts the door has won. */
export type Door = Int32Array;

export const newDoor = sharedCounter;

export const isOpen = (door: Door): boolean => Atomics.load(door, 0) === 0;

export const shut = (door: Door): boolean => Atomics.exchange(door, 0, 1) === 0;
