// Runs a trained AdHominem on ONNX Runtime.
import { type TaskOptions, reportProgress } from '@parlance/core';
import { type OnnxSession, openOnnxSession } from '@parlance/engine';
import { z } from 'zod';
import type { Attention, Encoder, EncoderLoader, StoredPart, Transcript } from '../../parts.js';
import { jsonFileOf, settingsOf, tensorOf } from '../../stored-values.js';
import { type WindowedDocument, adhominemInputs, windowDocument } from './inputs.js';
import { adhominemFeeds, adhominemGraph } from './onnx-graph.js';
import { type AdhominemSettings, adhominemSettingsSchema } from './settings.js';
import { tokeniseUtterance } from './tokens.js';
import { AdhominemVocabulary, VOCABULARY_FILE } from './vocabulary.js';
import { adhominemWeightShapes } from './weights.js';

/** A batch closes once it has this many windows. */
const BATCH_WINDOWS = { cpu: 256, gpu: 8192 };

const list = z.array(z.string());
const vocabularySchema = z.object({ words: list, characters: list, topics: list });

/** Checks a stored part of kind 'adhominem'. */
export function readAdhominemPart(stored: StoredPart): {
  settings: AdhominemSettings;
  vocabulary: AdhominemVocabulary;
} {
  const settings = settingsOf(stored, adhominemSettingsSchema);
  const vocabulary = new AdhominemVocabulary(jsonFileOf(stored, VOCABULARY_FILE, vocabularySchema));
  for (const [name, shape] of Object.entries(adhominemWeightShapes(settings, vocabulary)))
    tensorOf(stored, name, shape);
  return { settings, vocabulary };
}

export const loadAdhominemEncoder: EncoderLoader = async (stored, options) => {
  const { settings, vocabulary } = readAdhominemPart(stored);
  const session = await openOnnxSession(await adhominemGraph(settings, stored.weights).serialise(), options);
  return new AdhominemEncoder(settings, vocabulary, session, BATCH_WINDOWS[options.device ?? 'cpu']);
};

class AdhominemEncoder implements Encoder {
  readonly dimension: number;

  constructor(
    private readonly settings: AdhominemSettings,
    private readonly vocabulary: AdhominemVocabulary,
    private readonly session: OnnxSession,
    private readonly batchWindows: number,
  ) {
    this.dimension = settings.vectorSize;
  }

  async embed(transcripts: readonly Transcript[], options: TaskOptions = {}): Promise<Float32Array[]> {
    const { settings, vocabulary, dimension } = this;
    const vectors: Float32Array[] = [];
    while (vectors.length < transcripts.length) {
      await reportProgress(options, { task: 'embedding', done: vectors.length, total: transcripts.length });
      const batch: WindowedDocument[] = [];
      for (
        let windows = 0;
        windows < this.batchWindows && vectors.length + batch.length < transcripts.length;
      ) {
        const document = windowDocument(transcripts[vectors.length + batch.length], settings);
        batch.push(document);
        windows += document.starts.length;
      }
      const { vector } = await this.session.run(
        adhominemFeeds(adhominemInputs(batch, vocabulary, settings)),
        ['vector'],
      );
      for (const row of batch.keys())
        vectors.push(vector.values.slice(row * dimension, (row + 1) * dimension));
    }
    return vectors;
  }

  /** A token's share of its window times the window's share of the document, summed over the windows that hold it. */
  async attention(transcript: Transcript): Promise<Attention> {
    const { settings, vocabulary } = this;
    const document = windowDocument(transcript, settings);
    const feeds = adhominemFeeds(adhominemInputs([document], vocabulary, settings));
    const result = await this.session.run(feeds, ['window_attention', 'token_attention']);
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
    const total = shown.flat().reduce((sum, { weight }) => sum + weight, 0) || 1;
    return shown.map((tokens) => tokens.map(({ text, weight }) => ({ text, weight: weight / total })));
  }

  dispose(): Promise<void> {
    return this.session.dispose();
  }
}
