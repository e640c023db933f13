# shellcheck shell=bash
# MSYS rewrites an argument that starts with a slash into a Windows path before a
# native program sees it. These functions stand in for the programs that this
# breaks. Finding a program never forks, which costs Git Bash tens of milliseconds.

declare -A __shellgate_kinds

# __shellgate_wrap NAME FUNCTION defines NAME, unless the user has, or
# `command -v NAME` would begin to succeed for a program that is not there.
__shellgate_wrap() {
  local __sg_path
  declare -F "$1" >/dev/null && return
  __shellgate_find "$1" || [[ ${__shellgate_path_may_change-} ]] || return 0
  __shellgate_kinds[$1]=$2
  eval "function $1 { $2 $1 \"\$@\"; }"
}

# __shellgate_find NAME sets the caller's __sg_path to the file that NAME runs.
__shellgate_find() {
  __sg_path=$1
  if [[ $1 != */* ]]; then
    local __sg_rest=$PATH:
    while [[ $__sg_rest ]]; do
      __sg_path=${__sg_rest%%:*}/$1 __sg_rest=${__sg_rest#*:}
      [[ -f $__sg_path ]] && break
    done
  fi
  [[ -f $__sg_path ]]
}

# __shellgate_converts NAME: would MSYS convert the arguments of NAME, as things stand now?
__shellgate_converts() {
  local __sg_path
  [[ -z ${MSYS_NO_PATHCONV+set}${MSYS2_ARG_CONV_EXCL-} ]] && __shellgate_find "$1" || return
  [[ $__sg_path == /usr/bin/cmd ]] && return # a script that hands over to cmd.exe
  [[ $__sg_path != /usr/bin/* && $__sg_path != /bin/* ]] &&
    [[ ${__sg_path,,} == *.exe || ${__sg_path,,} == *.com || -f $__sg_path.exe ]]
}

# __shellgate_switches ARG... appends to __sg_args, and lists in __sg_keep what must not be converted.
# MSYS turns //c into /c. Excluding /c instead would exclude /c/Users too.
__shellgate_switches() {
  local __sg_arg __sg_name
  for __sg_arg; do
    __sg_name=${__sg_arg%%[:=]*}
    if [[ $__sg_name == /?* && ${__sg_name:1} != */* && $__sg_arg != /tmp ]]; then
      if [[ $__sg_name == "$__sg_arg" ]]; then
        __sg_arg=/$__sg_arg
      else
        __sg_keep+=${__sg_arg:0:${#__sg_name}+1}\;
      fi
    fi
    __sg_args+=("$__sg_arg")
  done
}

# __shellgate_paths ARG... does the same for a container tool, whose paths are
# mostly the container's. Nothing is converted but what is known to be on the host.
__shellgate_paths() {
  local __sg_arg __sg_before='' __sg_files='' __sg_head __sg_path __sg_tail
  __sg_keep='*'
  for __sg_arg; do
    __sg_head='' __sg_path=$__sg_arg __sg_tail=''
    [[ $__sg_arg == --*=* ]] && __sg_before=${__sg_arg%%=*} __sg_head=$__sg_before= __sg_path=${__sg_arg#*=}
    case $__sg_before in
    -v | --volume) [[ $__sg_path == /*:* ]] && __sg_tail=:${__sg_path#*:} __sg_path=${__sg_path%%:*} ;;&
    --mount | --secret)
      if [[ $__sg_path == *src=* || $__sg_path == *source=* ]]; then
        __sg_tail=${__sg_path#*src=} __sg_tail=${__sg_tail#*source=}
        __sg_head+=${__sg_path%"$__sg_tail"} __sg_path=${__sg_tail%%,*}
        __sg_tail=${__sg_tail#"$__sg_path"}
      fi
      ;;&
    -v | --volume | --mount | --secret | -f | --file | --filename | --env-file | --kubeconfig | --project-directory)
      __shellgate_host_path any
      ;;
    -w | --workdir | -e | --env | --entrypoint) __shellgate_host_path none ;;
    *) __shellgate_host_path "${__sg_files:-drive}" ;;
    esac
    __sg_args+=("$__sg_head$__sg_path$__sg_tail")
    case $__sg_arg in
    run | exec | create) __sg_files=${__sg_files:-drive} ;;
    build | cp | load | save | import | export) __sg_files=${__sg_files:-any} ;;
    esac
    __sg_before=${__sg_arg/#--*=*/}
  done
}

# __shellgate_host_path none|drive|any converts __sg_path: never, if it is on a
# drive that exists, or also if it is under one of MSYS's own folders.
__shellgate_host_path() {
  if [[ $__sg_path == //[!/]* && $1 != any ]]; then
    __sg_path=${__sg_path:1} # the usual way to escape a container's path
  elif [[ $1 == none ]]; then
    return
  elif [[ $__sg_path == /[a-zA-Z]/* && -d ${__sg_path:0:2} ]]; then
    __sg_path=${__sg_path:1:1}:${__sg_path:2}
    __sg_path=${__sg_path^}
  elif [[ $1 == any && $__sg_path == /[!/]* && $__sg_path != *.sock ]] &&
    [[ $__sg_path == /tmp/* || $__sg_path == /tmp || $__sg_path == /home/* || $__sg_path == "$PWD"* ]]; then
    __sg_path=$(cygpath -m "$__sg_path")
  fi
}

# __shellgate_call N WORD... runs the words, with those after the Nth, a wrapped program, made safe.
__shellgate_call() {
  local __sg_args=("${@:2:$1}") __sg_keep='' __sg_name=${*:$1+1:1}
  shift "$(($1 + 1))"
  if ! __shellgate_converts "$__sg_name"; then
    __sg_args+=("$@")
  elif [[ ${__shellgate_kinds[$__sg_name]} == __shellgate_container ]]; then
    __shellgate_paths "$@"
  else
    __shellgate_switches "$@"
  fi
  if [[ $__sg_keep ]]; then
    MSYS2_ARG_CONV_EXCL=${__sg_keep%;} command "${__sg_args[@]}"
  else
    command "${__sg_args[@]}"
  fi
}

__shellgate_windows() { __shellgate_call 1 "$@"; }
__shellgate_container() { __shellgate_call 1 "$@"; }

# A wrapper such as timeout or xargs runs the first wrapped program among its arguments.
__shellgate_wrapper() {
  local __sg_arg __sg_count=0
  for __sg_arg; do
    __sg_count=$((__sg_count + 1))
    if [[ $__sg_arg && ${__shellgate_kinds[$__sg_arg]-__shellgate_wrapper} != __shellgate_wrapper ]]; then
      __shellgate_call "$__sg_count" "$@"
      return
    fi
    [[ $__sg_arg == MSYS*=* ]] && break
  done
  command "$@"
}
