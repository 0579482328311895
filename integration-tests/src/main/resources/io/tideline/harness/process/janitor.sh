# Clears the workspace $1 once standard input ends, which it does however the JVM that holds the pipe dies.
trap '' HUP INT TERM PIPE
read -r _

# A process that waits for a frozen file system cannot be killed.
for folder in "$1"/mounts/*; do
  mountpoint -q "$folder" 2>/dev/null && fsfreeze --unfreeze "$folder" 2>/dev/null
done

for marker in "$1"/pids/*; do
  [ -e "$marker" ] && kill -9 "${marker##*/}" 2>/dev/null
done

for marker in "$1"/namespaces/*; do
  [ -e "$marker" ] && ip netns delete "${marker##*/}"
done

# Lazily, because a process that was just killed may still have files open. The loop device goes with the mount.
for folder in "$1"/mounts/*; do
  if mountpoint -q "$folder" 2>/dev/null; then
    umount --lazy "$folder" || exit 1
  fi
done

# A dying process can still add a file while the first attempt runs.
rm -rf "$1" 2>/dev/null || { sleep 1; rm -rf "$1"; }
