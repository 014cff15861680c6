// AdHominem's attention, token by token.
import { sum } from '@parlance/core';
import type { Session } from '@parlance/engine/network';
import type { Attention, Transcript } from '../../parts.js';
import { adhominemInputs, windowDocument } from './inputs.js';
import type { AdhominemSettings } from './settings.js';
import { tokeniseUtterance } from '../../network/tokens.js';
import type { AdhominemVocabulary } from './vocabulary.js';

/** A token's share of its window times the window's share of the document, summed over the windows that hold it. */
export async function adhominemAttention(
  transcript: Transcript,
  session: Session,
  vocabulary: AdhominemVocabulary,
  settings: AdhominemSettings,
): Promise<Attention> {
  const document = windowDocument(transcript, settings);
  const inputs = adhominemInputs([document], vocabulary, settings);
  const result = await session.run(inputs, ['window_attention', 'token_attention']);
  const { shape, values } = result.token_attention;
  const prefix = Number(settings.topicPrefix);
  const received = new Float64Array(document.tokens.length);
  document.starts.forEach((start, window) => {
    for (let place = 0; place < settings.windowLength && start + place < received.length; place++) {
      received[start + place] +=
        result.window_attention.values[window] * values[window * shape[1] + prefix + place];
    }
  });

  let next = 0;
  const shown = transcript.utterances.map((utterance) => {
    const tokens = tokeniseUtterance(utterance).map((text) => ({ text, weight: received[next++] }));
    next++; // The end-of-utterance token is not shown, nor is the topic prefix.
    return tokens;
  });
  const total = sum(shown.flat().map(({ weight }) => weight)) || 1;
  return shown.map((tokens) => tokens.map(({ text, weight }) => ({ text, weight: weight / total })));
}
