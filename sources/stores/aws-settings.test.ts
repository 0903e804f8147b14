import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { awsSettings } from './aws-settings.ts';
import { bucketUrl } from './s3-requests.ts';

const folder = mkdtempSync(join(tmpdir(), 'quern-aws-'));
const files = { AWS_CONFIG_FILE: join(folder, 'config'), AWS_SHARED_CREDENTIALS_FILE: join(folder, 'credentials') };
writeFileSync(
  files.AWS_CONFIG_FILE,
  '[profile a.b]\nregion = eu-north-1\nendpoint_url = http://127.0.0.1:1\n[profile sso]\nsso_session = work\n',
);
writeFileSync(files.AWS_SHARED_CREDENTIALS_FILE, '[a.b]\naws_access_key_id = ID\naws_secret_access_key = s/e+c=\n');
afterAll(() => rmSync(folder, { recursive: true }));

test('a profile comes from both files, and the environment outranks it', () => {
  const env = { ...files, AWS_PROFILE: 'a.b' };
  expect(awsSettings(env)).toEqual({
    credentials: { accessKeyId: 'ID', secretAccessKey: 's/e+c=' },
    region: 'eu-north-1',
    endpoint: 'http://127.0.0.1:1',
  });
  expect(awsSettings({ ...env, AWS_ACCESS_KEY_ID: 'A', AWS_SECRET_ACCESS_KEY: 'B', AWS_REGION: 'r' })).toMatchObject({
    credentials: { accessKeyId: 'A' },
    region: 'r',
  });
  expect(awsSettings(files)).toEqual({ region: 'us-east-1' });
});

test.each([
  [{ AWS_PROFILE: 'none' }, "no profile named 'none'"],
  [{ AWS_PROFILE: 'sso' }, 'export-credentials'],
  [{ AWS_ACCESS_KEY_ID: 'A' }, 'its secret'],
  [{ AWS_ENDPOINT_URL: 'localhost:9000' }, 'endpoint'],
])('%j is refused', (env, reason) => expect(() => awsSettings({ ...files, ...env })).toThrow(reason));

test('a bucket is a host name unless it has dots', () => {
  const settings = { region: 'eu-north-1', endpoint: undefined };
  expect(bucketUrl('lake', settings)).toBe('https://lake.s3.eu-north-1.amazonaws.com/');
  expect(bucketUrl('a.b', settings)).toBe('https://s3.eu-north-1.amazonaws.com/a.b/');
});
