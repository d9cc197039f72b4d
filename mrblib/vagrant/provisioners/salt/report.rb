module Vagrant
  module Provisioners
    module Salt
      # Finds a failure in what Salt has printed. `salt` exits with 0 without a master, and always with --static.
      # So does `salt-run` after any error but a failed state.
      module Report
        NO_ANSWER = /^ {0,4}(?:Minion did not return|Salt request timed out|The salt master could not be).*/
        # What is indented further is a state's own output, or a failure that an orchestration allows.
        FAILURE = Regexp.union(NO_ANSWER, /^Failed: +[1-9].*/, /^ {0,6}Result: False/, /^No minions matched.*/,
                               /^ {0,4}(?:Data failed to compile|The minion function caused an exception).*/,
                               /^ {0,4}(?:ERROR executing '|Passed invalid arguments).*/,
                               /^(?:Exception occurred in runner|Failed to authenticate!).*/,
                               /^Auth(?:entic|oriz)ation error occurred/, /^'[\w.]+' is not available\./,
                               /^ERROR: Minions returned with non-zero exit code/)
        SUMMARY = /^Succeeded: /
        # From the outputters json, yaml, txt and the like, which print no summary. A list in place of a
        # minion's results says why its states did not compile.
        FAILURE_AS_DATA = Regexp.union(/["']result["']: [Ff]alse/, /^ +result:\s+[Ff]alse$/,
                                       /ERROR executing '.*/, /^ {4}"[^"\n]+": \[\n.*/, /^\S+:\n- .*/,
                                       /^\S+: \[["'].*/)
        HINTS = {
          /^ *Minion did not return/ =>
            "Start that minion. If it has moved to another master, take it out of this one's seed_master.",
          /^ *Pillar failed to render/ =>
            "The cause is in /var/log/salt/master on the master, or in /var/log/salt/minion without one.",
          /^'state\.over' is not available/ =>
            "This Salt has no overstate. Replace run_overstate with orchestrations.",
          /has the minion key been accepted/ => "List the minion's id and public key in its master's seed_master."
        }.freeze

        # The log on standard error repeats what states render and what their commands print, unindented.
        def self.failure(out, all)
          out.match?(SUMMARY) ? out[FAILURE] : all[FAILURE] || out[FAILURE_AS_DATA]
        end
      end
    end
  end
end
