// ConvoKit's utterances.jsonl. Older dumps say `user` and `root`, and may be one JSON array.
import { hasKey, isObject, readJsonLines } from '../files/json.js';
import { extensionOf, placeOf } from '../files/source.js';
import { type PassageReader } from './reader.js';
import type { Row } from './row-shapes.js';
import { readRows } from './rows.js';
import { jsonArrayRows } from './tables.js';

/** Reddit's name for every account that is gone. */
const NOBODY = '[deleted]';

export const convoKitReader: PassageReader = {
  kind: 'table',
  extensions: ['jsonl', 'json'],
  async recognises({ name }, peek) {
    if (!/(?:^|\/)utterances\.jsonl?(?:\.gz)?$/i.test(name) && !/"reply[-_]to"/.test(await peek.head()))
      return false;
    const start = await peek.head();
    const has = (...keys: string[]): boolean => keys.some((key) => hasKey(start, key));
    return has('id') && has('conversation_id', 'root') && has('speaker', 'user');
  },
  read(source, context) {
    async function* utterances(): AsyncGenerator<Row[]> {
      for await (const rows of extensionOf(source) === 'json'
        ? jsonArrayRows(source)
        : readJsonLines(source)) {
        yield rows.flatMap(({ line, value }) => {
          const who = value.speaker ?? value.user;
          const speaker = isObject(who) ? who.id : who;
          if (speaker === NOBODY) {
            context.leaveOut('rows', 'the account is deleted', placeOf(source, line));
            return [];
          }
          const { text, topic, domain, gender, role, split } = value;
          const conversation = value.conversation_id ?? value.root;
          return [{ line, value: { conversation, speaker, text, topic, domain, gender, role, split } }];
        });
      }
    }
    return readRows(source, utterances(), {
      ...context,
      options: { lenient: context.options.lenient, rows: 'utterances' },
    });
  },
};
