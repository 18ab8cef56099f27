#include "src/gc/background.h"

namespace heddle::gc {

void Gate::Enter() {
  MutexLock lock(mutex_);
  while (is_closed_.load(std::memory_order_relaxed)) changed_.Wait(mutex_);
  ++inside_;
}

void Gate::Leave() {
  MutexLock lock(mutex_);
  if (--inside_ == 0 && is_closed_.load(std::memory_order_relaxed)) changed_.NotifyAll();
}

void Gate::Close() {
  MutexLock lock(mutex_);
  is_closed_.store(true, std::memory_order_relaxed);
  while (inside_ != 0) changed_.Wait(mutex_);
}

void Gate::Open() {
  {
    MutexLock lock(mutex_);
    is_closed_.store(false, std::memory_order_relaxed);
  }
  changed_.NotifyAll();
}

Background::~Background() {
  if (!thread_) return;
  gate_.is_cancelled_ = true;
  {
    MutexLock lock(mutex_);
    is_closing_ = true;
  }
  changed_.NotifyAll();
  pthread_join(*thread_, nullptr);
}

void Background::Start() {
  has_finished_ = false;
  const auto serve = [](void* background) -> void* {
    static_cast<Background*>(background)->Serve();
    return nullptr;
  };
  if (pthread_t thread{}; !thread_ && pthread_create(&thread, nullptr, serve, this) == 0) {
    pthread_setname_np(thread, "heddle-marker");
    thread_ = thread;
  }
  if (!thread_) {
    gate_.Open();
    RunJob();
    return gate_.Close();
  }
  MutexLock lock(mutex_);
  is_busy_ = true;
  changed_.NotifyAll();
}

void Background::Cancel() {
  if (!has_finished_.exchange(false)) {
    gate_.is_cancelled_ = true;
    gate_.Open();
    {
      MutexLock lock(mutex_);
      while (is_busy_) changed_.Wait(mutex_);
    }
    gate_.Close();
    gate_.is_cancelled_ = false;
    has_finished_ = false;
  }
}

void Background::Serve() {
  for (;; RunJob()) {
    MutexLock lock(mutex_);
    while (!is_busy_ && !is_closing_) changed_.Wait(mutex_);
    if (is_closing_) return;
  }
}

// It reports from inside the gate, so a pause sees the job either running or wholly finished.
void Background::RunJob() {
  gate_.Enter();
  job_.RunInBackground();
  {
    MutexLock lock(mutex_);
    is_busy_ = false;
    has_finished_ = true;
    changed_.NotifyAll();
  }
  gate_.Leave();
}

}  // namespace heddle::gc
