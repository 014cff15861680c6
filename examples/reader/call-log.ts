// A file format of your own: parlance ingest calls/ --plugin call-log.ts --out calls.arrow
// Each line of a call log is an event, such as `12.5|say|Ana Ruiz|hello there` or `14.0|hold`.
import type { Reader } from '@parlance/data';

const callLog: Reader = {
  extensions: ['calllog'],
  parse: (text, path, context) =>
    text.split(/\r?\n/).flatMap((entry, index) => {
      const [, event, speaker, ...words] = entry.split('|');
      if (event === 'say') return [{ speaker, text: words.join('|'), line: index + 1 }];
      if (entry.trim()) context.leaveOut('lines', 'an event that is not speech', `${path}:${index + 1}`);
      return [];
    }),
};

export default { readers: { 'call-log': callLog } };
