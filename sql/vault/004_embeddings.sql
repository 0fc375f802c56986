-- These were all the mean of a text's tokens, which is wrong for some encoders. They are made again.
DELETE FROM internal.embeddings WHERE encoder <> 'sentence-transformers/all-MiniLM-L6-v2';
