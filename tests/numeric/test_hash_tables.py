import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.numeric.hash_lookup import find_indices
from newsmill.numeric.hash_tables import HashIndex, IdTable

# Multiples of a large power of two all collide in one slot.
HASHES = st.integers(2, 2**63 - 1) | st.integers(-20, 20).map(lambda multiplier: multiplier << 40)
KEYS = st.integers(0, 2**32 - 1) | st.sampled_from([0, 1, 2**32 - 2, 2**32 - 1])


@given(st.lists(st.lists(HASHES, max_size=30), max_size=6))
def test_id_table_assigns_stable_unique_ids(batches):
    table, hashes_by_id = IdTable(), [None]
    for hashes in batches:
        ids, new_indices = table.assign_ids(np.array(hashes, np.int64))
        hashes_by_id += [hashes[index] for index in new_indices]
        assert [hashes_by_id[hash_id] for hash_id in ids] == hashes
    assert len(set(hashes_by_id)) == len(hashes_by_id) == table.id_count + 1


@settings(deadline=None)
@given(st.sets(KEYS, max_size=30).map(sorted), st.lists(KEYS, max_size=10))
def test_hash_index_matches_dict_in_numpy_and_numba(stored_keys, other_keys):
    hash_index, keys = HashIndex.from_sorted_keys(np.array(stored_keys, np.uint32)), stored_keys + other_keys
    indices_by_key = {key: index for index, key in enumerate(stored_keys)}
    key_array = np.array(keys, np.int64)
    assert hash_index.find_indices(key_array).tolist() == [indices_by_key.get(key, len(stored_keys)) for key in keys]
    assert find_indices(hash_index, key_array).tolist() == [indices_by_key.get(key, -1) for key in keys]
