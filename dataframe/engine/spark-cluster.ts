import type { PlanHost } from '../../catalyst/planner/hosted-plans.ts';
import { sharedPathTest } from '../../runtime/cluster/shared-paths.ts';
import { sparkHost } from '../../sources/spark/host.ts';
import { serverAt } from '../../sources/spark/server.ts';
import { isRemote, withSlash } from '../../sources/stores/locations.ts';

/** Gives the system that runs all it can of a query in that time zone. */
export type ClusterHost = (timeZone: string) => PlanHost;

export const isSparkUrl = (url: string): boolean => /^sc:\/\//i.test(url);

/** Nothing unless `cluster` is the URL of a Spark. */
export function sparkCluster(
  cluster: string | undefined,
  sharedPaths: readonly string[] = [],
): ClusterHost | undefined {
  if (cluster === undefined || !isSparkUrl(cluster)) return undefined;
  const server = serverAt(cluster);
  const isSharedHere = sharedPathTest(sharedPaths.filter((path) => !isRemote(path)));
  const isShared = (path: string): boolean =>
    isRemote(path) ? sharedPaths.some((folder) => path.startsWith(withSlash(folder))) : isSharedHere(path);
  return (timeZone) => sparkHost(server.sessionIn(timeZone), isShared);
}
