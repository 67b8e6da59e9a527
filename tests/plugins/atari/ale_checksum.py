"""ale_checksum.py seaquest.bin: prints what atari_checksum() must give for that cartridge."""

import sys

import ale_py

ale = ale_py.ALEInterface()
ale.setInt("random_seed", 1)
ale.loadROM(sys.argv[1])
ale.reset_game()

record, ends = [], 0
for frame in range(100):
    reward = 0
    if ale.game_over():
        ale.reset_game()
        ends += 1
    else:
        reward = ale.act(frame // 3 % 18)
    record += [*ale.getRAM().tolist(), reward, ale.game_over()]
    if frame % 10 == 0:
        record += [*ale.getScreenRGB().tobytes(), ale.lives()]
assert ends > 0

checksum = 2_166_136_261
for byte in record:
    checksum = (checksum ^ byte) * 16_777_619 % 2**32
print(checksum)
