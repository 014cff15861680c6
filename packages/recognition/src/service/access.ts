// Who may use the service.
import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { InputError } from '@parlance/core';

const MIN_TOKEN_LENGTH = 16;

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

/** `host` is a name or an address, with or without the brackets of IPv6. */
export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  const family = isIP(bare);
  return family ? loopback.check(bare, family === 6 ? 'ipv6' : 'ipv4') : bare.toLowerCase() === 'localhost';
}

export function checkToken(host: string, token: string | undefined): void {
  if (token === undefined) {
    if (isLoopback(host)) return;
    throw new InputError(
      `Other machines can reach ${host}, so the service needs a token. Set PARLANCE_TOKEN, or give --token-file.`,
    );
  }
  if (token.length < MIN_TOKEN_LENGTH || !/^[!-~]+$/.test(token)) {
    throw new InputError(
      `The token needs at least ${MIN_TOKEN_LENGTH} ASCII characters and no spaces. "openssl rand -hex 32" makes one.`,
    );
  }
}

export function bearsToken(authorization: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(/^bearer +(\S+)$/i.exec(authorization ?? '')?.[1] ?? ''), digest(token));
}
