// An AdHominem small enough to train in about a minute.
export const DEMO_RECIPE = {
  name: 'demo',
  description: 'A very small AdHominem for the State of the Union addresses.',
  encoder: {
    kind: 'adhominem',
    words: 150,
    characters: 60,
    maskUnknownSpelling: true,
    windowLength: 20,
    hopLength: 20,
    randomWindows: 32,
    charactersPerWord: 6,
    characterFilters: 8,
    wordSize: 24,
    wordHidden: 24,
    windowHidden: 16,
    vectorSize: 32,
    initialisation: 'glorot',
    dropout: { characters: 0, words: 0.05, lstm: 0, attention: 0, metric: 0.1 },
  },
  sampler: { kind: 'speakers', speakers: 16 },
  // The paper's distance losses stay at chance for this few steps.
  losses: { supcon: { temperature: 0.1 }, balanceTopics: false },
  optimiser: {
    learningRate: 0.01,
    schedule: 'cosine',
    warmupEpochs: 0.5,
    weightDecay: 0.05,
    averaging: 0.95,
  },
  training: { epochs: 25, evaluateEvery: 5 },
  scorer: { kind: 'cosine' },
};
