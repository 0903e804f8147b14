/** AWS's settings, from the environment and the shared files. No server is ever asked for credentials. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'ini';
import { defineError } from '../../core/connector/index.ts';

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

export interface AwsSettings {
  /** Without them, requests are anonymous. */
  readonly credentials: AwsCredentials | undefined;
  readonly region: string;
  readonly endpoint: string | undefined;
}

type Profile = Readonly<Record<string, string | undefined>>;

const badSettings = defineError('INVALID_AWS_SETTINGS', (p: { reason: string }) => `S3 cannot be used: ${p.reason}.`);

const INDIRECT_KEYS = ['role_arn', 'sso_session', 'sso_start_url', 'credential_process'];

function sectionOf(path: string | undefined, usualName: string, section: string): Profile | undefined {
  const file = path || join(homedir(), '.aws', usualName);
  if (!existsSync(file)) return undefined;
  // The parser nests sections at their dots.
  return section.split('.').reduce((outer, name) => outer?.[name], parse(readFileSync(file, 'utf8')));
}

function credentialsOf(accessKeyId?: string, secretAccessKey?: string, token?: string): AwsCredentials | undefined {
  if (!accessKeyId && !secretAccessKey) return undefined;
  if (!accessKeyId || !secretAccessKey) throw badSettings({ reason: 'an access key needs both its id and its secret' });
  // Fetch would quote a header that it refuses.
  if (/[^!-~]/.test(accessKeyId + (token ?? ''))) {
    throw badSettings({ reason: 'the access key id or the session token holds a blank or a special character' });
  }
  return { accessKeyId, secretAccessKey, ...(token && { sessionToken: token }) };
}

function profileCredentials(name: string, profile: Profile): AwsCredentials | undefined {
  const indirect = INDIRECT_KEYS.find((key) => key in profile);
  if (!indirect) {
    return credentialsOf(profile.aws_access_key_id, profile.aws_secret_access_key, profile.aws_session_token);
  }
  const remedy = 'Put its keys in the environment with `aws configure export-credentials --format env`';
  throw badSettings({ reason: `the profile '${name}' uses ${indirect}, which is not supported. ${remedy}` });
}

/** Read afresh each time, so that renewed credentials take effect. */
export function awsSettings(env: NodeJS.ProcessEnv = process.env): AwsSettings {
  const name = env.AWS_PROFILE || 'default';
  const config = sectionOf(env.AWS_CONFIG_FILE, 'config', name === 'default' ? name : `profile ${name}`);
  const keys = sectionOf(env.AWS_SHARED_CREDENTIALS_FILE, 'credentials', name);
  if (name !== 'default' && !config && !keys) throw badSettings({ reason: `there is no profile named '${name}'` });
  const profile = { ...config, ...keys };
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || profile.endpoint_url;
  if (endpoint && !(/^https?:\/\/[^@]+$/.test(endpoint) && URL.canParse(endpoint))) {
    throw badSettings({ reason: 'the endpoint must be an http:// or https:// URL without a password' });
  }
  return {
    credentials:
      credentialsOf(env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN) ??
      profileCredentials(name, profile),
    region: env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region || 'us-east-1',
    endpoint,
  };
}
