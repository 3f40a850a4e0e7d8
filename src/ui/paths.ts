import { navigate } from 'wouter/use-hash-location';

/** Routers decode `%` escapes at different stages, so a name is spelled without them. */
const coded = (name: string) =>
  name.replace(/[^A-Za-z0-9_-]/gu, (character) => `~${character.codePointAt(0)?.toString(16)}.`);

export const paths = {
  dataset: (name: string) => `/datasets/${coded(name)}`,
  dtp: (id: string, tab = '') => `/dtps/${id}${tab && `/${tab}`}`,
  run: (number: number) => `/runs/${number}`,
};

export const go = (path: string): void => navigate(path);
