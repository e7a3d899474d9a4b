import numpy as np

from aligner.acoustic.emissions import BLANK

FRAMES_PER_PHONE = 4
LOW_LOG_PROB = -12


def synthesize_log_probs(lexicon, text):
    """Return CTC log probabilities with one spike for each phone of `text`."""
    inventory = lexicon.language.inventory
    phones = [phone for word in text.split() for phone in lexicon.get_phone_variants(word)[0]]
    shape = FRAMES_PER_PHONE * (len(phones) + 1), len(inventory) + 1
    log_probs = np.full(shape, LOW_LOG_PROB, np.float32)
    log_probs[:, BLANK] = 0
    for index, phone in enumerate(phones):
        spike_frame = FRAMES_PER_PHONE * index + 2
        log_probs[spike_frame, [BLANK, inventory.index(phone) + 1]] = LOW_LOG_PROB, 0
    return log_probs
