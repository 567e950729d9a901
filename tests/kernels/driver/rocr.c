// Drives ROCr by hand, mistakes included, and prints what came of it.
// usage: rocr CODE_OBJECT SCENARIO
#include <dirent.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OK(call) check(call, #call)
#define IS(name) (strcmp(scenario, name) == 0)
#define END(...) (printf(__VA_ARGS__), fflush(stdout), _exit(0))

typedef hsa_kernel_dispatch_packet_t Packet;
typedef struct { unsigned *out; unsigned value; } Arguments;

static hsa_agent_t cpu, gpu;
static hsa_amd_memory_pool_t host_pool, device_pool;
static hsa_executable_t executable;
static char *forbidden;

static void check(hsa_status_t status, const char *call) {
  if (status) END("%.*s: %#x\n", (int)strcspn(call, "("), call, status);
}

static hsa_status_t keep_agent(hsa_agent_t agent, void *unused) {
  hsa_device_type_t type;
  OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
  *(type == HSA_DEVICE_TYPE_GPU ? &gpu : &cpu) = agent;
  return 0;
}

static hsa_status_t keep_first_pool(hsa_amd_memory_pool_t pool, void *kept) {
  *(hsa_amd_memory_pool_t *)kept = pool;
  return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t on_fault(const hsa_amd_event_t *event, void *unused) {
  long offset = (char *)event->memory_fault.virtual_address - forbidden;
  END("fault at %ld, reason %u\n", offset, event->memory_fault.fault_reason_mask);
}

static void on_queue_error(hsa_status_t status, hsa_queue_t *queue, void *unused) {
  END("queue error %#x\n", status);
}

static void *allocate(hsa_amd_memory_pool_t pool, size_t size) {
  void *address;
  OK(hsa_amd_memory_pool_allocate(pool, size, 0, &address));
  return address;
}

static void *shared(size_t size) {
  void *address = allocate(host_pool, size);
  OK(hsa_amd_agents_allow_access(1, &gpu, NULL, address));
  return memset(address, 0, size);
}

static hsa_queue_t *new_queue(void) {
  hsa_queue_t *queue;
  OK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, on_queue_error, NULL, -1, -1, &queue));
  return queue;
}

static void load(const char *path) {
  hsa_code_object_reader_t reader;
  OK(hsa_code_object_reader_create_from_file(open(path, O_RDONLY), &reader));
  OK(hsa_executable_create_alt(HSA_PROFILE_FULL, 0, NULL, &executable));
  OK(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
  OK(hsa_executable_freeze(executable, NULL));
}

static Packet packet_for(const char *name, unsigned *out, unsigned value) {
  Packet packet = {HSA_PACKET_TYPE_KERNEL_DISPATCH, 1, 1, 1, 1, 0, 1, 1, 1};
  hsa_executable_symbol_t symbol;
  OK(hsa_executable_get_symbol_by_name(executable, name, &gpu, &symbol));
  OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                    &packet.kernel_object));
  OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
                                    &packet.private_segment_size));
  packet.kernarg_address = shared(4096);
  *(Arguments *)packet.kernarg_address = (Arguments){out, value};
  return packet;
}

static hsa_signal_t submit(hsa_queue_t *queue, void *any_packet) {
  Packet *packet = any_packet;
  OK(hsa_signal_create(1, 0, NULL, &packet->completion_signal));
  uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  uint32_t *slot = (uint32_t *)((Packet *)queue->base_address + index % queue->size);
  memcpy(slot + 1, (char *)packet + 4, 60);
  __atomic_store_n(slot, packet->header | packet->setup << 16, __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal, index);
  return packet->completion_signal;
}

static hsa_signal_t finish(hsa_signal_t signal) {
  while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, -1, HSA_WAIT_STATE_BLOCKED));
  return signal;
}

static uint64_t now(void) {
  uint64_t ticks;
  OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks));
  return ticks;
}

static void describe(void) {
  char product[64], isa_name[128];
  hsa_isa_t isa;
  hsa_amd_memory_pool_link_info_t link;
  OK(hsa_agent_get_info(gpu, HSA_AMD_AGENT_INFO_PRODUCT_NAME, product));
  OK(hsa_agent_get_info(gpu, HSA_AGENT_INFO_ISA, &isa));
  OK(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, isa_name));
  OK(hsa_amd_agent_memory_pool_get_info(gpu, host_pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO,
                                        &link));
  printf("%s, %s, atomics %d\n", product, isa_name, link.atomic_support_64bit);
}

static void copy(hsa_queue_t *queue) {
  unsigned *device = allocate(device_pool, 4096), words[2] = {1, 2};
  Packet packet = packet_for("store.kd", device + 1, 7);
  OK(hsa_memory_copy(device, words, sizeof words));
  finish(submit(queue, &packet));
  memset(words, 0, sizeof words);
  OK(hsa_memory_copy(words, device, sizeof words));
  printf("%u %u\n", words[0], words[1]);
}

static void profile(hsa_queue_t *queue, Packet packet) {
  hsa_amd_profiling_dispatch_time_t time;
  OK(hsa_amd_profiling_set_profiler_enabled(queue, 1));
  uint64_t before = now();
  OK(hsa_amd_profiling_get_dispatch_time(gpu, finish(submit(queue, &packet)), &time));
  printf("in order: %d\n", before <= time.start && time.start < time.end && time.end <= now());
}

// The first queue spins until the second stores 1; only then may the third store 2.
static void overlap(hsa_queue_t *queue, unsigned *out, int barrier_type) {
  Packet spin = packet_for("await.kd", out, 1), release = packet_for("store.kd", out, 1);
  Packet last = packet_for("store.kd", out, 2);
  hsa_barrier_and_packet_t barrier = {barrier_type, .dep_signal[3] = submit(queue, &spin)};
  hsa_queue_t *third = new_queue();
  submit(third, &barrier);
  submit(third, &last);
  submit(new_queue(), &release);
  finish(last.completion_signal);
}

static long count_entries(const char *path) {
  long count = 0;
  DIR *folder = opendir(path);
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

// Descriptors, mappings, and the blocks of the file that holds the device's memory.
static void measure(long *usage) {
  struct stat status;
  int driver = open("/dev/kfd", O_RDWR);
  fstat(driver, &status);
  close(driver);
  usage[0] = count_entries("/proc/self/fd"), usage[1] = 0, usage[2] = status.st_blocks;
  FILE *maps = fopen("/proc/self/maps", "r");
  for (char line[512]; fgets(line, sizeof line, maps);) usage[1] += !!strstr(line, "emulator");
  fclose(maps);
}

static void repeat(hsa_queue_t *queue) {
  long before[3], after[3];
  for (int round = 0; round < 2100; round++) {
    if (round == 100) measure(before);
    if (round % 50 == 0) OK(hsa_queue_destroy(queue)), queue = new_queue();
    unsigned *device = allocate(device_pool, 4 << 20);
    Packet packet = packet_for("store.kd", device, round);
    OK(hsa_signal_destroy(finish(submit(queue, &packet))));
    OK(hsa_amd_memory_pool_free(packet.kernarg_address));
    OK(hsa_amd_memory_pool_free(device));
  }
  measure(after);
  printf("grew by %ld %ld %ld\n", after[0] - before[0], after[1] - before[1], after[2] - before[2]);
}

static void spoil(Packet *packet, const char *scenario) {
  Arguments *arguments = packet->kernarg_address;
  forbidden = allocate(host_pool, 8192);
  if (IS("dimensions")) packet->setup = 0;
  if (IS("lds")) packet->group_segment_size = 65537;
  if (IS("workgroup")) packet->workgroup_size_x = 1025;
  if (IS("empty-workgroup")) packet->workgroup_size_x = 0, packet->private_segment_size = 16;
  if (IS("code")) packet->kernel_object = 0;
  if (IS("packet")) packet->header = 9;
  if (IS("huge-scratch")) packet->private_segment_size = 1 << 20;
  if (IS("hidden-kernarg")) packet->kernarg_address = forbidden;
  if (IS("short-kernarg")) packet->kernarg_address = memcpy(shared(8), arguments, 8);
  if (IS("odd-kernarg")) packet->kernarg_address = memcpy((char *)shared(4096) + 4, arguments, 16);
  if (IS("wild-kernarg")) packet->kernarg_address = (void *)0x123400000000;
  if (IS("hidden-buffer")) arguments->out = (unsigned *)(forbidden + 4100);
  if (IS("freed-buffer")) OK(hsa_amd_memory_pool_free(forbidden = (char *)arguments->out));
}

int main(int count, char **words) {
  const char *scenario = words[2];
  alarm(120);
  OK(hsa_init());
  OK(hsa_amd_register_system_event_handler(on_fault, NULL));
  OK(hsa_iterate_agents(keep_agent, NULL));
  hsa_amd_agent_iterate_memory_pools(cpu, keep_first_pool, &host_pool);
  hsa_amd_agent_iterate_memory_pools(gpu, keep_first_pool, &device_pool);
  load(words[1]);
  hsa_queue_t *queue = new_queue();
  unsigned *out = shared(4096);
  Packet packet = packet_for(strstr(scenario, ".kd") ? scenario : "store.kd", out, 7);

  if (IS("describe")) describe();
  else if (IS("copy")) copy(queue);
  else if (IS("profile")) profile(queue, packet);
  else if (IS("repeat")) repeat(queue);
  else if (IS("destroy-hung") || IS("exit-hung")) {
    Packet first = packet, hung = packet_for("await.kd", out, 1);
    submit(queue, &first), submit(queue, &hung), finish(first.completion_signal);
    OK(hsa_amd_memory_pool_free(shared(4096)));
    if (IS("exit-hung")) return puts("left") < 0;
    puts("destroyed");
  } else {
    if (IS("barrier-and")) overlap(queue, out, HSA_PACKET_TYPE_BARRIER_AND);
    else if (IS("barrier-or")) overlap(queue, out, HSA_PACKET_TYPE_BARRIER_OR);
    else {
      spoil(&packet, scenario);
      // Twice, so that scratch which was lent for one dispatch must be asked for again.
      for (int round = 0; round < 2; round++) finish(submit(queue, &packet));
    }
    printf("%u\n", *out);
  }
  OK(hsa_queue_destroy(queue));
  OK(hsa_shut_down());
}
