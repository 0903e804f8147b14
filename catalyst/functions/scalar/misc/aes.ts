import type { CipherGCM, DecipherGCM } from 'node:crypto';
import { defineError, messageOf } from '../../../../core/errors.ts';
import { Binary, Text } from '../../../../core/types.ts';
import { literal, textLiteral } from '../../../expressions/expression.ts';
import { defineScalar, sql } from '../../definition.ts';
import { arg } from '../../signature.ts';
import { tryForm } from '../../try-form.ts';

const wrongKeyLength = defineError(
  'INVALID_PARAMETER_VALUE.AES_KEY_LENGTH',
  (p: { length: number }) => `An AES key has 16, 24 or 32 bytes, not ${p.length}.`,
);
const wrongIvLength = defineError(
  'INVALID_PARAMETER_VALUE.AES_IV_LENGTH',
  (p: { expected: number; length: number }) => `The initialization vector needs ${p.expected} bytes, not ${p.length}.`,
);
const unknownMode = defineError(
  'UNSUPPORTED_FEATURE.AES_MODE',
  (p: { mode: string; padding: string }) => `AES-${p.mode} with the padding ${p.padding} is not supported.`,
);
const needlessIv = defineError('UNSUPPORTED_FEATURE.AES_MODE_IV', () => 'AES-ECB takes no initialization vector.');
const needlessAad = defineError('UNSUPPORTED_FEATURE.AES_MODE_AAD', () => 'Only AES-GCM takes authenticated data.');
const cannotDecrypt = defineError(
  'INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR',
  (p: { reason: string }) => `The key is wrong, or the value is damaged: ${p.reason}.`,
);

const MODES: Readonly<Record<string, { ivLength: number; tagLength: number; padding: string }>> = {
  ECB: { ivLength: 0, tagLength: 0, padding: 'PKCS' },
  CBC: { ivLength: 16, tagLength: 0, padding: 'PKCS' },
  GCM: { ivLength: 12, tagLength: 16, padding: 'NONE' },
};

interface Cipher {
  readonly algorithm: string;
  readonly ivLength: number;
  readonly tagLength: number;
}

function cipherFor(key: Uint8Array, mode: string, padding: string, aad: Uint8Array): Cipher {
  if (![16, 24, 32].includes(key.length)) throw wrongKeyLength({ length: key.length });
  const known = MODES[mode.toUpperCase()];
  if (!known || !['DEFAULT', known.padding].includes(padding.toUpperCase())) throw unknownMode({ mode, padding });
  if (aad.length > 0 && known.tagLength === 0) throw needlessAad({});
  return { ...known, algorithm: `aes-${8 * key.length}-${mode.toLowerCase()}` };
}

const optionalBytes = (name: string) => arg(name, Binary, { default: literal(new Uint8Array(), Binary) });

const keyed = [
  arg('input', Binary),
  arg('key', Binary),
  arg('mode', Text, { default: textLiteral('GCM') }),
  arg('padding', Text, { default: textLiteral('DEFAULT') }),
];

const KEY = 'sixteen byte key';

export const aesEncrypt = defineScalar({
  name: 'aes_encrypt',
  signature: { args: [...keyed, optionalBytes('iv'), optionalBytes('aad')], returns: Binary },
  impl(input: Uint8Array, key: Uint8Array, mode: string, padding: string, givenIv: Uint8Array, aad: Uint8Array) {
    const { createCipheriv, randomBytes } = process.getBuiltinModule('node:crypto');
    const { algorithm, ivLength, tagLength } = cipherFor(key, mode, padding, aad);
    const iv = givenIv.length === 0 ? randomBytes(ivLength) : givenIv;
    if (iv.length !== ivLength)
      throw ivLength ? wrongIvLength({ expected: ivLength, length: iv.length }) : needlessIv({});
    const cipher = createCipheriv(algorithm, key, iv) as CipherGCM;
    if (tagLength) cipher.setAAD(aad);
    return Buffer.concat([iv, cipher.update(input), cipher.final(), ...(tagLength ? [cipher.getAuthTag()] : [])]);
  },
  // Each row needs an initialization vector of its own, so no result may be reused.
  volatile: true,
  doc: 'Encrypts `input` in the mode GCM, CBC or ECB. The result starts with `iv`, which is random unless it is given.',
  examples: [{ args: ['secret', 'short'], fails: 'INVALID_PARAMETER_VALUE.AES_KEY_LENGTH' }],
});

export const aesDecrypt = defineScalar({
  name: 'aes_decrypt',
  signature: { args: [...keyed, optionalBytes('aad')], returns: Binary },
  impl(input: Uint8Array, key: Uint8Array, mode: string, padding: string, aad: Uint8Array) {
    const { createDecipheriv } = process.getBuiltinModule('node:crypto');
    const { algorithm, ivLength, tagLength } = cipherFor(key, mode, padding, aad);
    const end = input.length - tagLength;
    if (end < ivLength) throw cannotDecrypt({ reason: 'it is too short' });
    try {
      const cipher = createDecipheriv(algorithm, key, input.subarray(0, ivLength)) as DecipherGCM;
      if (tagLength) cipher.setAAD(aad).setAuthTag(input.subarray(end));
      return Buffer.concat([cipher.update(input.subarray(ivLength, end)), cipher.final()]);
    } catch (error) {
      throw cannotDecrypt({ reason: messageOf(error) }, { cause: error });
    }
  },
  doc: 'Undoes `aes_encrypt`.',
  examples: [
    { args: [sql(`aes_encrypt(X'07', '${KEY}')`), KEY], gives: Uint8Array.of(7) },
    {
      args: [sql(`aes_encrypt(X'07', '${KEY}')`), KEY.toUpperCase()],
      fails: 'INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR',
    },
  ],
});

export const tryAesDecrypt = tryForm(aesDecrypt);
