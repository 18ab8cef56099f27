#!/usr/bin/env bash
# Tests the command lines of `java` and `heddle`, with good input and bad. The argument names one case_* function.
set -euo pipefail

# shellcheck source=test/java/home.sh
source test/java/home.sh
cp -rL "$runfiles/test/java/launcher/classes" classes
chmod -R u+w classes
java=$home/bin/java
heddle=$home/bin/heddle

fail() {
  printf '%s\nThe output was:\n%s\n' "$1" "$output"
  exit 1
}

# Runs the command after the expected status, and keeps both of its output streams for `prints`.
exits() {
  local status=0
  output=$("${@:2}" 2>&1 </dev/null) || status=$?
  ((status == $1)) || fail "${*:2}: exit status $status, expected $1."
}

prints() {
  local text
  for text in "$@"; do [[ $output == *"$text"* ]] || fail "Missing from the output: $text"; done
}

stock() { "$HEDDLE_JDK/bin/$1" -J-XX:TieredStopAtLevel=1 "${@:2}"; }

# Overwrites the bytes of a file at an offset.
overwrite() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

case_version() {
  exits 0 "$java" -version
  prints 'openjdk version "25' Heddle 'mixed mode'
  exits 0 "$java" -Xint -version
  prints 'interpreted mode'
}

case_class_path() {
  exits 0 "$java" -cp missing:classes -Dcolour=indigo Hello one 'two words'
  prints 'hello [one, two words] colour indigo boot false'
}

case_gc_log() {
  exits 0 "$java" -XX:+UseG1GC -XX:+StressGC '-Xlog:gc*' -cp classes Hello
  prints '[info][gc          ] Using G1' 'Pause Young (Concurrent Start)' 'Concurrent Mark Cycle' 'Eden regions: '
  exits 0 "$java" -XX:+UseConcMarkSweepGC -XX:+StressGC -Xlog:gc:file=gc.log -cp classes Hello
  exits 0 cat gc.log
  prints '[info][gc] Using Concurrent Mark Sweep' 'Pause Initial Mark'
  exits 1 "$java" -Xlog:gc:missing/gc.log -version
  prints "Error opening log file 'missing/gc.log'"
  exits 1 "$java" -XX:+UseG1GC -XX:+UseSerialGC -version
  prints 'Multiple garbage collectors selected'
}

case_jar() {
  stock jar --create --file app.jar --main-class Hello -C classes .
  exits 0 "$java" -jar app.jar one
  prints 'hello [one]'
}

case_boot_class_path() {
  stock jar --create --file deflated.jar -C classes .
  stock jar --create --no-compress --file stored.jar -C classes .
  for path in classes deflated.jar missing:stored.jar; do
    exits 0 "$java" "-Xbootclasspath/a:$path" Hello
    prints 'boot true'
  done
}

case_module_path() {
  cp -rL "$runfiles/test/java/launcher/modules" sources
  stock javac -d modules --module-source-path sources --module greeter
  exits 0 "$java" -p modules -m greeter/greeter.Main
  prints 'hello from module words, java.lang open false'
  exits 0 "$java" -p modules --add-opens java.base/java.lang=greeter -m greeter/greeter.Main
  prints 'java.lang open true'
  exits 1 "$java" -p modules/greeter -m greeter/greeter.Main
  prints 'Error occurred during initialization of boot layer' 'Module words not found, required by greeter'
}

case_environment_options() {
  exits 0 env JAVA_TOOL_OPTIONS="-Dcolour='deep blue'" "$java" -cp classes Hello
  prints 'Picked up JAVA_TOOL_OPTIONS' 'colour deep blue'
}

case_uncaught_exception() {
  exits 1 "$java" -cp classes Thrower
  prints 'Exception in thread "main" java.lang.IllegalStateException: snapped' 'at Thrower.main(Thrower.java:3)'
}

case_missing_main_class() {
  exits 1 "$java" -cp classes Absent
  prints 'Error: Could not find or load main class Absent' 'java.lang.ClassNotFoundException: Absent'
  cp classes/Hello.class classes/Renamed.class
  exits 1 "$java" -cp classes Renamed
  prints 'java.lang.NoClassDefFoundError: Renamed (wrong name: Hello)'
  exits 1 "$java" java.lang.Object
  prints 'Error: Main method not found in class java.lang.Object'
}

case_truncated_class() {
  cp classes/Hello.class whole
  for length in 0 9 200 $(($(stat -c %s whole) - 1)); do
    head -c "$length" whole >classes/Hello.class
    exits 1 "$java" -cp classes Hello
    prints 'LinkageError occurred while loading main class Hello' 'java.lang.ClassFormatError: Truncated class file'
  done
}

case_wrong_class_header() {
  overwrite classes/Hello.class 6 '\x00\x46'
  exits 1 "$java" -cp classes Hello
  prints 'java.lang.UnsupportedClassVersionError: Hello has been compiled by a more recent version of the Java Runtime' \
    'class file version 70.0' 'up to 69.0'
  overwrite classes/Hello.class 0 'junk'
  exits 1 "$java" -cp classes Hello
  prints 'java.lang.ClassFormatError: Incompatible magic value 1786080875 in class file Hello'
}

case_corrupt_jar() {
  stock jar --create --file app.jar --main-class Hello -C classes Hello.class
  head -c 300 app.jar >cut.jar
  exits 1 "$java" -jar cut.jar
  prints 'Error: Invalid or corrupt jarfile cut.jar'
  exits 1 "$java" -Xbootclasspath/a:cut.jar Hello
  prints 'Error: Could not find or load main class Hello'
}

case_wrong_flag() {
  exits 1 "$java" -XX:+DisableExplicitG -version
  prints "Unrecognized VM option 'DisableExplicitG'" "Did you mean '(+/-)DisableExplicitGC'?" \
    'Error: Could not create the Java Virtual Machine.'
  exits 1 "$java" -Xmxplenty -version
  prints 'Invalid maximum heap size: -Xmxplenty'
  exits 1 "$java" -Xms64m -Xmx32m -version
  prints 'Error occurred during initialization of VM' 'Initial heap size set to a larger value than the maximum heap size'
}

case_smallest_stack() {
  exits 1 "$java" -Xss64k -version
  prints 'Specify at least 136k'
  exits 0 "$java" -Xss136k -cp classes Hello
}

case_crash_report() {
  exits 134 "$java" -Xint -cp classes Crash
  prints SIGSEGV 'Crash.poke(Crash.java:5)' 'Crash.main(Crash.java:11)' libjvm.so
}

case_deadlock_dump() {
  local line pid
  coproc vm { "$java" -cp classes Deadlocks; }
  read -r _ pid <&"${vm[0]}"
  # The threads take a moment to block, and a dump shows only those that have.
  until [[ ${output:-} == *'Found 3 deadlocks.'* ]]; do
    output=
    kill -QUIT "$pid"
    while read -r -t 1 line <&"${vm[0]}"; do output+=$line$'\n'; done
  done
  echo >&"${vm[1]}"
  prints '(a java.lang.Object), which is held by "locker"' 'NonfairSync), which is held by "syncer"' \
    'virtual, unmounted' 'Hen, which is run by "hen"' 'Egg, which is run by "egg"' 'waiting to join "narcissus"'
}

case_heddle_run() {
  exits 0 "$heddle" run -Dcolour=red -cp classes Hello --help -- race ''
  prints 'hello [--help, --, race, ] colour red'
  exits 1 "$heddle" run -cp classes Thrower
}

case_heddle_usage() {
  exits 0 "$heddle" --version
  prints 'Heddle '
  exits 0 "$heddle" --help
  prints run race explore litmus locks
  exits 2 "$heddle"
  prints 'a command is needed'
  exits 2 "$heddle" run
  prints 'run needs a class'
  exits 2 "$heddle" weave
  prints weave
  for command in race explore litmus locks; do
    exits 2 "$heddle" "$command" --json report.json Hello
    prints 'is not built yet'
  done
}

case_example_philosophers() {
  exits 0 "$java" "$runfiles/examples/Philosophers.java"
  prints 'Hypatia has eaten' '1000000 of 1000000 meals'
}

case_example_mandelbrot() {
  exits 0 "$java" "$runfiles/examples/Mandelbrot.java"
  prints '@@@@@@@@@@@@@@@@@@@@' 'Drawn in'
}

"case_$1"
