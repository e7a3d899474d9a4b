"""Operations that may write to an index. A search is one, since it first indexes recent edits."""
