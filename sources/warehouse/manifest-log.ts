import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { type DataFile, IMMUTABLE } from '../files/data-file.ts';
import { readWhole, type Store } from '../stores/index.ts';
import { explained, tooBusy } from './errors.ts';
import { FORMAT, type Manifest, parseManifest } from './format.ts';
import { manifestFolder, manifestPath, versionOfManifest } from './paths.ts';

const MAX_ATTEMPTS = 100;
const LONGEST_BACKOFF = 250;

/** Older manifests are emptied. They are never deleted, or a slow writer could win a number that was taken. */
const KEPT_MANIFESTS = 100;

interface Head {
  readonly version: number;
  readonly manifest: Manifest;
  readonly file?: DataFile;
}

const START: Head = {
  version: 0,
  manifest: { format: FORMAT, commit: '', databases: [], entries: [], functions: [], retired: [], sweptAt: 0 },
};

/** The numbered manifests of a warehouse. The last is the truth, and whoever creates the next one has committed. */
export class ManifestLog {
  private head = START;
  private looking: Promise<unknown> = Promise.resolve();
  private nextLook: Promise<void> | undefined;

  constructor(
    private readonly root: string,
    private readonly store: Store,
  ) {}

  /** As it was at the last `refresh`. */
  get latest(): Manifest {
    return this.head.manifest;
  }

  /** Sees every commit that was made before the call. Callers that wait for the same look share it. */
  refresh(): Promise<void> {
    this.nextLook ??= this.looking.then(() => {
      this.nextLook = undefined;
      return explained(this.root, this.look());
    });
    this.looking = this.nextLook.catch(() => {});
    return this.nextLook;
  }

  /** Applies `change` to the latest manifest, again each time that another writer comes first. */
  async commit(change: (latest: Manifest) => Promise<Manifest | undefined>): Promise<void> {
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      await this.refresh();
      const { version, manifest } = this.head;
      const next = await change(manifest);
      if (!next || (await this.claim(version + 1, { ...next, commit: randomUUID() }))) return this.refresh();
      await setTimeout(Math.random() * Math.min(2 ** attempt, LONGEST_BACKOFF));
    }
    throw tooBusy({ attempts: MAX_ATTEMPTS });
  }

  async emptyOldManifests(): Promise<void> {
    for (const { path, size } of await this.store.list(manifestFolder(this.root))) {
      const version = versionOfManifest(path);
      if (size > 0 && version > 0 && version <= this.head.version - KEPT_MANIFESTS)
        await this.store.put(path, new Uint8Array());
    }
  }

  private async claim(version: number, manifest: Manifest): Promise<boolean> {
    const [path, contents] = [manifestPath(this.root, version), Buffer.from(JSON.stringify(manifest))];
    if (await explained(this.root, this.store.putIfAbsent(path, contents))) return true;
    // A request whose answer was lost is sent again, and then finds its own file.
    const winner = await this.store.stat(path);
    return winner?.size === contents.length && contents.equals(await readWhole(stable(winner)));
  }

  private async look(): Promise<void> {
    const { version, file } = this.head;
    const at = (number: number): Promise<DataFile | undefined> => this.store.stat(manifestPath(this.root, number));
    let [last, next] = await Promise.all([at(version), at(version + 1)]);
    if (file && last?.version === file.version && last.size > 0) {
      if (!next) return;
      while (next) [last, next] = [next, await at(versionOfManifest(next.path) + 1)];
    } else {
      last = (await this.store.list(manifestFolder(this.root))).findLast(({ path }) => versionOfManifest(path) > 0);
    }
    this.head = last
      ? {
          version: versionOfManifest(last.path),
          manifest: parseManifest(await readWhole(stable(last)), last.path),
          file: last,
        }
      : START;
  }
}

/** Linking a manifest into place changes its time stamps, but never its contents. */
const stable = (file: DataFile): DataFile => ({ ...file, version: IMMUTABLE });
