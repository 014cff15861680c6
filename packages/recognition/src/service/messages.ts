// What the service and its worker processes say to each other.

/** One utterance a line, or a list of utterances. */
export type RequestText = string | string[];

export interface RequestBodies {
  compare: { left: RequestText; right: RequestText; prior?: number; threshold?: number; trimmed?: boolean };
  embed: { texts: RequestText[]; trimmed?: boolean };
  identify: {
    text: RequestText;
    strangerPrior?: number;
    threshold?: number;
    top?: number;
    trimmed?: boolean;
  };
}

export type Job = {
  [Name in keyof RequestBodies]: { name: Name; body: RequestBodies[Name] };
}[keyof RequestBodies];

export interface WorkerSetup {
  model: string;
  modelOptions: object;
  gallery?: string;
}

/** What a worker has loaded. */
export interface Loaded {
  model: { name: string; id: string; dimension: number; calibrated: boolean };
  gallery: { people: number } | null;
}

export interface Answer {
  json: string;
  /** How many are enrolled, if the worker has just looked at the gallery. */
  people?: number;
}

/** A worker answers its set-up with `Loaded.model`, and then each job. */
export type Reply = Answer | { failure: string; kind: 'input' | 'environment' | 'fault' };
