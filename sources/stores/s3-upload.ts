import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { range } from '../../core/connector/index.ts';
import { callS3, documentOf, refusalOf, type S3Request } from './s3-requests.ts';

const PART_SIZE = 16 << 20;
const MOST_PARTS = 10_000;
const PARALLEL_PARTS = 4;
/** Tells an object that this write made, though the answer was lost, from another writer's. */
const WRITE_ID = 'x-amz-meta-quern-write';

/** Sends the parts, and has `publish` join them. Parts of a failed upload are dropped, since they are billed. */
async function inParts(
  path: string,
  contents: Blob,
  headers: Record<string, string>,
  publish: (request: S3Request) => Promise<boolean>,
): Promise<boolean> {
  const { UploadId: uploadId } = await callS3(path, { method: 'POST', query: { uploads: '' }, headers }, (response) =>
    documentOf<{ UploadId: string }>(path, response, 'InitiateMultipartUploadResult'),
  );
  const size = Math.max(PART_SIZE, Math.ceil(contents.size / MOST_PARTS));
  function sendPart(index: number): Promise<string> {
    const [query, body] = [{ partNumber: `${index + 1}`, uploadId }, contents.slice(index * size, (index + 1) * size)];
    return callS3(path, { method: 'PUT', query, body }, async (response) => {
      if (!response.ok) throw await refusalOf(path, response);
      return `<Part><PartNumber>${query.partNumber}</PartNumber><ETag>${response.headers.get('etag')}</ETag></Part>`;
    });
  }
  let isPublished = false;
  try {
    const parts = await pMap(range(Math.ceil(contents.size / size)), sendPart, { concurrency: PARALLEL_PARTS });
    const body = `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`;
    isPublished = await publish({ method: 'POST', query: { uploadId }, body });
    return isPublished;
  } finally {
    const drop: S3Request = { method: 'DELETE', query: { uploadId } };
    if (!isPublished) await Promise.allSettled([callS3(path, drop, async () => undefined)]);
  }
}

/** Whether the object was written, which it always is unless `ifAbsent`. */
export function upload(path: string, contents: Blob, ifAbsent: boolean): Promise<boolean> {
  const id = randomUUID();
  const isOurs = (): Promise<boolean> =>
    callS3(path, { method: 'HEAD' }, async (response) => {
      if (!response.ok && response.status !== 404) throw await refusalOf(path, response);
      return response.headers.get(WRITE_ID) === id;
    });
  function publish(request: S3Request): Promise<boolean> {
    const headers = { ...request.headers, ...(ifAbsent && { 'if-none-match': '*' }) };
    return callS3(path, { ...request, headers }, async (response, attempt) => {
      if (!response.ok && attempt > 1 && (await isOurs())) return true;
      if (response.status === 412) return false;
      if (!response.ok) throw await refusalOf(path, response);
      if (request.method === 'POST') await documentOf(path, response, 'CompleteMultipartUploadResult');
      return true;
    });
  }
  const headers = { [WRITE_ID]: id };
  return contents.size > PART_SIZE
    ? inParts(path, contents, headers, publish)
    : publish({ method: 'PUT', headers, body: contents });
}
