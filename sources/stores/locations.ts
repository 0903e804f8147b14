/** In lower case. A local path has none. */
export const schemeOf = (path: string): string | undefined => /^(\w{2,}):\/\//.exec(path)?.[1].toLowerCase();

export const isRemote = (path: string): boolean => schemeOf(path) !== undefined;

export const isWeb = (path: string): boolean => /^https?:\/\//i.test(path);

export const withSlash = (folder: string): string => (folder.endsWith('/') ? folder : `${folder}/`);

/** The path as plans and errors may show it: without a URL's user, password and query, which may grant access. */
export function publicPath(path: string): string {
  if (!isRemote(path)) return path;
  const address = isWeb(path) ? path.replace(/[?#].*/s, '') : path;
  // Keys in a bucket may hold an @, and AWS's secrets a slash.
  return address.replace(isWeb(path) ? /\/\/[^/]*@/ : /\/\/(?:[^/:]*:[^@]*|[^/]*)@/, '//');
}
