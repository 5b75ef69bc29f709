#include "support/format.h"
#include "targets/engine/kit.h"

using plumbline::AsText;

void plumbline_reply_frame(plumbline_reply* reply, plumbline_bytes function,
                           plumbline_bytes file, int64_t line) {
  reply->words.push_back(reply->spell(AsText({function.data, function.size}),
                                      AsText({file.data, file.size}), line));
}

void plumbline_reply_profile(plumbline_reply* reply, plumbline_bytes profile) {
  reply->profile += AsText({profile.data, profile.size});
}

void plumbline_reply_thread(plumbline_reply* reply, uint64_t id) {
  reply->words.push_back(plumbline::Format("thread={}", id));
}

void plumbline_reply_cut(plumbline_reply* reply) {
  reply->words.emplace_back("cut");
}

void plumbline_reply_more(plumbline_reply* reply) {
  reply->words.emplace_back("more");
}

void plumbline_reply_native(plumbline_reply* reply, size_t index) {
  reply->words.push_back(std::to_string(index));
}
