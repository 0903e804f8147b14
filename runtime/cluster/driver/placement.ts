/** Which worker a task goes to. */
import type { Locality } from '../events.ts';
import type { Member } from './membership.ts';

/** Where a task's data is: on a worker that caches it, or on hosts that a source names. */
export interface Whereabouts {
  readonly worker?: Member | undefined;
  readonly hosts: readonly string[];
}

export interface Wishes {
  readonly modules: readonly string[];
  readonly whereabouts: Whereabouts;
  /** The workers on which it has failed. */
  readonly avoided: ReadonlyMap<Member, unknown>;
  /** How many steps from node to rack to anywhere its wait has earned it. */
  readonly steps: number;
}

const LOCALITIES: readonly Locality[] = ['node', 'rack', 'any'];

export const hasModules = ({ record }: Member, modules: readonly string[]): boolean =>
  modules.every((module) => record.modules.includes(module));

export const isFree = ({ running, record }: Member): boolean => running < record.threads;

/** Those that pass `test`, or all if none does. */
function preferring(members: readonly Member[], test: (member: Member) => boolean): readonly Member[] {
  const preferred = members.filter(test);
  return preferred.length > 0 ? preferred : members;
}

/** The workers that may have a task. One that is set aside, or has failed it, gets it only if no other can. */
function candidatesFor(
  available: readonly Member[],
  { modules, avoided }: Pick<Wishes, 'modules' | 'avoided'>,
): readonly Member[] {
  const able = available.filter((member) => hasModules(member, modules));
  return preferring(
    preferring(able, (member) => !avoided.has(member)),
    (member) => !member.isSetAside,
  );
}

function distanceFrom(
  { worker, hosts }: Whereabouts,
  available: readonly Member[],
  knownRacks: Readonly<Record<string, string>>,
): (member: Member) => number {
  const rackOf = (host: string): string | undefined =>
    available.find(({ record }) => record.host === host)?.record.rack ?? knownRacks[host];
  const racks = worker ? [worker.record.rack] : hosts.map(rackOf);
  return (member) => {
    const { host, rack } = member.record;
    if (member === worker || hosts.includes(host)) return 0;
    return host === worker?.record.host || (rack !== undefined && racks.includes(rack)) ? 1 : 2;
  };
}

/** How much of it is taken, by this driver now and by all at its last heartbeat. */
const loadOf = ({ running, record }: Member): number => (running + record.attempts.length / 2) / record.threads;

/**
 * Delay scheduling: a task takes a free worker only if that is as near its data as any worker is, or its wait has
 * earned it the distance.
 */
export function chooseWorker(
  available: readonly Member[],
  wishes: Wishes,
  knownRacks: Readonly<Record<string, string>>,
): { member: Member; locality: Locality; isNearest: boolean } | undefined {
  const candidates = candidatesFor(available, wishes);
  const distanceOf = distanceFrom(wishes.whereabouts, available, knownRacks);
  const distances = [...new Set(candidates.map(distanceOf))].sort();
  const farthest = distances[Math.min(wishes.steps, distances.length - 1)];
  const [member] = candidates
    .filter((each) => isFree(each) && distanceOf(each) <= farthest)
    .sort((a, b) => distanceOf(a) - distanceOf(b) || a.strikes - b.strikes || loadOf(a) - loadOf(b));
  if (!member) return undefined;
  return { member, locality: LOCALITIES[distanceOf(member)], isNearest: distanceOf(member) === distances[0] };
}
