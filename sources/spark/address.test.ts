import { freePort } from '../../test/support/servers/server.ts';
import { parseAddress } from './address.ts';
import { spark } from './spark.ts';

test("reads Spark's parameters, and makes headers of the others", () => {
  expect(parseAddress('sc://[::1]:7/;use_ssl=TRUE;token=a%3Bb==;user_id=ada;x-cluster=9')).toMatchObject({
    endpoint: '[::1]:7',
    usesTls: true,
    token: 'a;b==',
    user: 'ada',
    headers: { 'x-cluster': '9' },
  });
});

test('a token leaves the machine only under TLS', () => {
  expect(parseAddress('sc://spark.example.com')).toMatchObject({ endpoint: 'spark.example.com:15002', usesTls: false });
  expect(parseAddress('sc://spark.example.com/;token=t;use_ssl=false').usesTls).toBe(true);
  expect(parseAddress('sc://localhost/;token=t').usesTls).toBe(false);
});

test.each([
  'sc://host;token=secret',
  'sc://host/?token=secret',
  'sc://secret@host',
  'sc://host/;token=secret%',
  'sc://host/;token=secret%0A',
])('refuses %s without quoting it', (url) => {
  expect(() => parseAddress(url)).toThrow(/must look like/);
  expect(() => parseAddress(url)).not.toThrow(/secret/);
});

test('a server that is not there is named', async () => {
  const endpoint = `127.0.0.1:${await freePort()}`;
  await expect(spark(`sc://${endpoint}`).tableNames()).rejects.toMatchObject({
    code: 'SPARK_FAILED',
    message: expect.stringContaining(`spark(${endpoint})`),
  });
});
