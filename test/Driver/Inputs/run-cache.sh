# For run-cache.test. `always` holds the options that follow a function's own.
folder=$(dirname "$XDG_CACHE_HOME")

check() {
  local status=0
  cuahead check "$@" "${always[@]}" > "$folder/log" 2>&1 || status=$?
  { grep -v ' s)$' "$folder/log"; echo "status $status"; } > "$folder/said"
}

says() { grep -h -- "$1" "$folder/log" "$folder/said"; }

# The outcome comes from the cache.
repeated() { check "$@" && ! says 'cuahead: \(reading\|proving\)'; }

# It does not, and then it does, and is the same.
renewed() {
  check "$@" && says 'cuahead: proving' && cp "$folder/said" "$folder/first" &&
    repeated "$@" && diff "$folder/first" "$folder/said"
}

# Edits a file, and keeps its time.
swap() { cp -p "$1" "$folder/kept" && sed -i "$2" "$1" && touch -r "$folder/kept" "$1"; }
