/** Where things are in a warehouse. No name that a user chose is ever part of a path. */
import { randomUUID } from 'node:crypto';

/** When its write began, in milliseconds since 1970, and a UUID. */
export const SEGMENT_ID = /^\d{13}-[\da-f-]{36}$/;

export const newSegmentId = (): string => `${Date.now()}-${randomUUID()}`;

export const startOf = (segment: string): number => Number.parseInt(segment, 10);

export const manifestFolder = (root: string): string => `${root}/manifests`;

export const manifestPath = (root: string, version: number): string =>
  `${manifestFolder(root)}/${String(version).padStart(12, '0')}.json`;

export const versionOfManifest = (path: string): number => Number(/[\\/](\d{12})\.json$/.exec(path)?.[1] ?? 0);

export const dataFolder = (root: string): string => `${root}/data`;

export const segmentFolder = (root: string, segment: string): string => `${dataFolder(root)}/${segment}`;

export const indexPath = (folder: string): string => `${folder}/_index.json`;

export const leasePath = (folder: string): string => `${folder}/_lease`;
