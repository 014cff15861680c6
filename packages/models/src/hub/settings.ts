// Hugging Face's own environment settings, read as its Python client reads them, so that the two share a cache.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export interface HubSettings {
  endpoint: string;
  cache: string;
  offline: boolean;
  token?: string;
}

export function hubSettings(): HubSettings {
  const { env } = process;
  const home = expand(env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface'));
  const tokenFile = expand(env.HF_TOKEN_PATH || join(home, 'token'));
  const token =
    env.HF_TOKEN ||
    env.HUGGING_FACE_HUB_TOKEN ||
    (existsSync(tokenFile) ? readFileSync(tokenFile, 'utf8') : '');
  return {
    endpoint: (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, ''),
    cache: expand(env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE || join(home, 'hub')),
    offline: isOn(env.HF_HUB_OFFLINE || env.TRANSFORMERS_OFFLINE),
    token: isOn(env.HF_HUB_DISABLE_IMPLICIT_TOKEN) ? undefined : token.trim() || undefined,
  };
}

function isOn(value = ''): boolean {
  return ['1', 'ON', 'YES', 'TRUE'].includes(value.toUpperCase());
}

function expand(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, homedir));
}
