// CRC32, AES and SHA.
