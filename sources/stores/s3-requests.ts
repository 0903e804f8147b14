import { AwsV4Signer } from 'aws4fetch';
import { XMLParser } from 'fast-xml-parser';
import { invalidArgument, type QuernError } from '../../core/connector/index.ts';
import { type AwsSettings, awsSettings } from './aws-settings.ts';
import { requestFailed } from './errors.ts';
import { publicPath, withSlash } from './locations.ts';
import { statusOf, withRetries } from './requests.ts';

export interface S3Request {
  readonly method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'DELETE';
  /** Takes the place of the path's own key. */
  readonly key?: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Blob | string;
  readonly signal?: AbortSignal | undefined;
}

/** `root` is the path up to the key. */
export function splitPath(path: string): { root: string; bucket: string; key: string } {
  const [, root, bucket, key] = /^(\w+:\/\/([\w.-]+)(?:\/|$))(.*)$/s.exec(path) ?? [];
  // A URL cannot hold these steps: they would lead to another object.
  if (bucket === undefined || path.split('/').some((step) => step === '.' || step === '..')) {
    throw invalidArgument({
      detail: `'${publicPath(path)}' is not of the form s3://bucket/key, without credentials and without . or .. as a step`,
    });
  }
  return { root: withSlash(root), bucket, key };
}

export function bucketUrl(bucket: string, { endpoint, region }: Pick<AwsSettings, 'endpoint' | 'region'>): string {
  if (endpoint) return `${withSlash(endpoint)}${bucket}/`;
  const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  // Amazon's certificates cover only one further label.
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${host}/` : `https://${host}/${bucket}/`;
}

/** The regions of buckets that turned out to lie elsewhere than the settings say. */
const regions = new Map<string, string>();

async function send(path: string, request: S3Request, signal: AbortSignal, mayMove = true): Promise<Response> {
  const { bucket, key: ownKey } = splitPath(path);
  const { method, key = ownKey, query = {}, headers = {}, body = null } = request;
  const { credentials, endpoint, region: usualRegion } = awsSettings();
  const region = regions.get(bucket) ?? usualRegion;
  // Fetch would unpack an object that was stored with a Content-Encoding. Only signed requests may override that.
  const asStored = credentials && 'range' in headers ? { 'response-content-encoding': 'identity' } : {};
  const search = Object.entries({ ...query, ...asStored }).map((pair) => pair.map(encodeURIComponent).join('='));
  const steps = key.split('/').map(encodeURIComponent);
  const url = `${bucketUrl(bucket, { endpoint, region })}${steps.join('/')}?${search.join('&')}`;
  const signer = credentials && new AwsV4Signer({ ...credentials, service: 's3', region, method, url, headers });
  const signed = (await signer?.sign())?.headers ?? headers;
  const response = await fetch(url, { method, headers: signed, body, signal, redirect: 'manual' });
  const home = response.headers.get('x-amz-bucket-region') ?? '';
  if (response.ok || !mayMove || home === region || !/^[a-z\d-]+$/.test(home)) return response;
  regions.set(bucket, home);
  return send(path, request, signal, false);
}

export const callS3 = <T>(
  path: string,
  request: S3Request,
  receive: (response: Response, attempt: number) => Promise<T>,
): Promise<T> => withRetries({ path, signal: request.signal, send: (ending) => send(path, request, ending), receive });

const xml = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  isArray: (name) => name === 'Contents',
});

/** Only the code of an error is passed on: the rest may quote the access key. */
export async function refusalOf(path: string, response: Response): Promise<QuernError> {
  const code = /<Code>(\w+)<\/Code>/.exec(await response.text())?.[1];
  const whose = awsSettings().credentials ? 'Check the AWS credentials' : 'No AWS credentials were found';
  const reason = `${statusOf(response)}${code ? ` (${code})` : ''}${response.status === 403 ? `. ${whose}` : ''}`;
  return requestFailed({ path, reason });
}

/** The root element of an answer. S3 may report a passing failure under the status 200. */
export async function documentOf<T>(path: string, response: Response, root: string): Promise<T> {
  if (!response.ok) throw await refusalOf(path, response);
  const document = xml.parse(await response.text(), true)[root];
  if (!document) throw new Error(`the answer holds no ${root}`);
  return document;
}
