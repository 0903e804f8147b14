import type { DataFile } from '../files/data-file.ts';
import { requestFailed } from './errors.ts';
import { withSlash } from './locations.ts';
import { rangeHeader, receiveRange, versionIn } from './requests.ts';
import { callS3, documentOf, refusalOf, splitPath } from './s3-requests.ts';
import { upload } from './s3-upload.ts';
import { asBlob, byPath, type Store } from './store.ts';

interface Listing {
  readonly Contents?: readonly { readonly Key: string; readonly Size: string; readonly ETag: string }[];
  readonly IsTruncated: string;
  readonly NextContinuationToken?: string;
}

async function stat(path: string, signal?: AbortSignal): Promise<DataFile | undefined> {
  if (splitPath(path).key === '' || path.endsWith('/')) return undefined;
  return callS3(path, { method: 'HEAD', headers: { 'accept-encoding': 'identity' }, signal }, async (response) => {
    if (response.status === 404) return undefined;
    if (!response.ok) throw await refusalOf(path, response);
    return { path, size: Number(response.headers.get('content-length')), version: versionIn(response) ?? '' };
  });
}

async function list(folder: string, signal?: AbortSignal): Promise<DataFile[]> {
  const { root, key: prefix } = splitPath(withSlash(folder));
  const files: DataFile[] = [];
  for (let resume = {}; ; ) {
    const query = { 'list-type': '2', prefix, ...resume };
    const page = await callS3(folder, { method: 'GET', key: '', query, signal }, (response) =>
      documentOf<Listing>(folder, response, 'ListBucketResult'),
    );
    for (const { Key: key, Size: size, ETag: tag } of page.Contents ?? []) {
      // Consoles make an empty object to stand for a folder.
      if (!key.endsWith('/')) files.push({ path: root + key, size: Number(size), version: tag.replaceAll('"', '') });
    }
    if (page.IsTruncated !== 'true') return files.sort(byPath);
    if (!page.NextContinuationToken) throw requestFailed({ path: folder, reason: 'the listing breaks off' });
    resume = { 'continuation-token': page.NextContinuationToken };
  }
}

export const s3Store: Store = {
  stat,
  list,
  async read(file, target, position, signal) {
    if (target.length === 0) return;
    await callS3(
      file.path,
      { method: 'GET', headers: rangeHeader(position, target.length), signal },
      async (response) => {
        if ([400, 403].includes(response.status)) throw await refusalOf(file.path, response);
        await receiveRange(response, file, target, position);
      },
    );
  },
  async put(path, contents) {
    await upload(path, asBlob(contents), false);
  },
  putIfAbsent: (path, contents) => upload(path, asBlob(contents), true),
  delete: (path) =>
    callS3(path, { method: 'DELETE' }, async (response) => {
      if (!response.ok && response.status !== 404) throw await refusalOf(path, response);
    }),
};
