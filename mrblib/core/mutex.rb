# A Vagrantfile runs on one thread, so a lock never has to wait.
class Mutex
  def locked? = @locked == true
  alias owned? locked?
  def try_lock = !locked? && (@locked = true)
  def lock = try_lock ? self : raise(ThreadError, "deadlock; recursive locking")

  def unlock
    raise ThreadError, "the mutex is not locked" unless locked?

    @locked = false
    self
  end

  def synchronize
    lock
    begin
      yield
    ensure
      unlock
    end
  end
end

class Monitor
  def synchronize = yield
end
