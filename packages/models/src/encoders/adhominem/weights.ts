// The names and shapes of AdHominem's weights (Boenninghoff et al. 2019, 2020). Matrices are [in, out].
//
//   word     = words[id] joined with max over positions of tanh(convolution(characters)). The convolution sees
//              `filterWidth - 1` zeros on each side, and row 0 (padding) of both tables is always zero.
//   window   = attention over a BiLSTM of its words
//   document = attention over a BiLSTM of its windows
//   vector   = tanh(document · metric.kernel + metric.bias)
//
// An LSTM kernel's rows are the input, then the previous state; its columns are the gates i, f, c, o. The two
// directions are joined forward first. Attention is softmax(tanh(h · kernel + bias) · query) over real positions.
import type { AdhominemSettings } from './settings.js';
import type { AdhominemVocabulary } from './vocabulary.js';

export function adhominemWeightShapes(
  settings: AdhominemSettings,
  vocabulary: AdhominemVocabulary,
): Record<string, number[]> {
  const { characterSize, characterFilters, wordSize, wordHidden, windowHidden, vectorSize } = settings;
  return {
    words: [vocabulary.wordRows, wordSize],
    characters: [vocabulary.characterRows, characterSize],
    'convolution.kernel': [settings.filterWidth, characterSize, characterFilters],
    'convolution.bias': [characterFilters],
    ...levelShapes('word', wordSize + characterFilters, wordHidden),
    ...levelShapes('window', 2 * wordHidden, windowHidden),
    'metric.kernel': [2 * windowHidden, vectorSize],
    'metric.bias': [vectorSize],
  };
}

function levelShapes(level: string, input: number, hidden: number): Record<string, number[]> {
  return {
    [`${level}.forward.kernel`]: [input + hidden, 4 * hidden],
    [`${level}.forward.bias`]: [4 * hidden],
    [`${level}.backward.kernel`]: [input + hidden, 4 * hidden],
    [`${level}.backward.bias`]: [4 * hidden],
    [`${level}.attention.kernel`]: [2 * hidden, 2 * hidden],
    [`${level}.attention.bias`]: [2 * hidden],
    [`${level}.attention.query`]: [2 * hidden, 1],
  };
}
