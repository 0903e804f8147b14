import { invalidArgument } from '../../core/connector/index.ts';

/** What a Spark Connect URL says. */
export interface Address {
  /** The host and the port, which are all that plans and errors show. */
  readonly endpoint: string;
  readonly isLoopback: boolean;
  readonly usesTls: boolean;
  readonly token: string | undefined;
  readonly user: string | undefined;
  readonly agent: string;
  /** As with Spark's own clients, the parameters that mean nothing here go with each request. */
  readonly headers: Readonly<Record<string, string>>;
}

const DEFAULT_PORT = 15_002;
const URL_FORM = /^sc:\/\/([\w.-]+|\[[\d:a-f]+\])(?::(\d{1,5}))?(?:\/((?:;[\w.-]+=[^;]*)*);?)?$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/i;
const HEADER_VALUE = /^[ -~]*$/;

/** No message quotes the URL, which may hold a token. */
const malformed = (): Error =>
  invalidArgument({
    detail: 'The URL of a Spark must look like sc://host:port/;use_ssl=true;token=…, with its values percent-encoded',
  });

function parameterOf(text: string): [name: string, value: string] {
  const [name, ...parts] = text.split('=');
  try {
    return [name.toLowerCase(), decodeURIComponent(parts.join('='))];
  } catch {
    throw malformed();
  }
}

export function parseAddress(url: string): Address {
  const [, host, port = DEFAULT_PORT, list = ''] = URL_FORM.exec(url) ?? [];
  if (!host) throw malformed();
  const parameters = Object.fromEntries(list.split(';').slice(1).map(parameterOf));
  const {
    use_ssl: ssl = 'false',
    token,
    user_id: user,
    user_agent: agent = 'quern',
    session_id,
    ...headers
  } = parameters;
  if (!/^(true|false)$/i.test(ssl)) throw invalidArgument({ detail: '`use_ssl` must be true or false' });
  if (session_id !== undefined)
    throw invalidArgument({ detail: 'Quern changes the settings of its Spark sessions, so it takes no `session_id`' });
  if (![token ?? '', ...Object.values(headers)].every((value) => HEADER_VALUE.test(value))) throw malformed();
  const isLoopback = LOOPBACK.test(host);
  // A token never leaves the machine in the clear.
  const usesTls = ssl.toLowerCase() === 'true' || (token !== undefined && !isLoopback);
  return { endpoint: `${host}:${port}`, isLoopback, usesTls, token, user, agent, headers };
}
