// Written by oracles/frames/generate_layouts.py. Do not edit.
// Columns: 3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15

inline constexpr size_t kBuildCount = 8;
using Row = std::array<int, kBuildCount>;

inline constexpr Row kBytesData = {32, 32, 32, 32, 48, 32, 48, 32};
inline constexpr Row kCframeFrame = {-1, 8, 0, -1, -1, -1, -1, -1};
inline constexpr Row kCframePrevious = {8, 16, 8, -1, -1, -1, -1, -1};
inline constexpr Row kCodeBytecodeObject = {48, -1, -1, -1, -1, -1, -1, -1};
inline constexpr Row kCodeCopies = {-1, -1, -1, -1, -1, -1, 224, -1};
inline constexpr Row kCodeFile = {104, 112, 112, 112, 128, 112, 128, 112};
inline constexpr Row kCodeFirstLine = {40, 72, 68, 68, 84, 68, 84, 68};
inline constexpr Row kCodeFirstTraceable = {-1, 168, 176, 184, 200, 192, 208, 192};
inline constexpr Row kCodeLineTable = {120, 136, 136, 136, 152, 136, 152, 136};
inline constexpr Row kCodeName = {112, 120, 120, 120, 136, 120, 136, 120};
inline constexpr Row kCodeQualifiedName = {-1, 128, 128, 128, 144, 128, 144, 128};
inline constexpr Row kCodeSize = {176, 184, 192, 200, 216, 208, 232, 208};
inline constexpr Row kCodeVersion = {-1, -1, 92, 92, 108, 92, 108, 92};
inline constexpr Row kCopiesCount = {-1, -1, -1, -1, -1, -1, 0, -1};
inline constexpr Row kCopiesEntries = {-1, -1, -1, -1, -1, -1, 8, -1};
inline constexpr Row kFrameBytecodeCopy = {-1, -1, -1, -1, -1, -1, 72, -1};
inline constexpr Row kFrameCode = {32, 32, 0, 0, 0, 0, 0, 0};
inline constexpr Row kFrameCodeTagBits = {-1, -1, -1, -1, -1, 3, 1, 3};
inline constexpr Row kFrameGenerator = {88, -1, -1, -1, -1, -1, -1, -1};
inline constexpr Row kFrameInstruction = {-1, 56, 56, 56, 56, 56, 56, 56};
inline constexpr Row kFrameInstructionIndex = {96, -1, -1, -1, -1, -1, -1, -1};
inline constexpr Row kFrameIsEntry = {-1, 68, -1, -1, -1, -1, -1, -1};
inline constexpr Row kFrameLowestOffset = {-2, -2, -2, -1, -1, -1, -1, -1};
inline constexpr Row kFrameOwner = {-1, 69, 70, 70, 70, 74, 78, 74};
inline constexpr Row kFramePrevious = {24, 48, 8, 8, 8, 8, 8, 8};
inline constexpr Row kFrameSize = {112, 72, 72, 72, 72, 80, 80, 80};
inline constexpr Row kFrameStackDepth = {80, -1, -1, -1, -1, -1, -1, -1};
inline constexpr Row kFreeThreaded = {0, 0, 0, 0, 1, 0, 1, 0};
inline constexpr Row kInterpreterId = {24, 48, 8, 7272, 7272, 7280, 7280, 7272};
inline constexpr Row kInterpreterNext = {0, 0, 0, 7264, 7264, 7272, 7272, 7264};
inline constexpr Row kInterpreterThreads = {8, 16, 72, 7344, 7344, 7344, 7344, 7336};
inline constexpr Row kObjectLength = {16, 16, 16, 16, 32, 16, 32, 16};
inline constexpr Row kObjectType = {8, 8, 8, 8, 24, 8, 24, 8};
inline constexpr Row kOtherBuiltins = {40, 16, 32, 32, 32, 32, 32, 32};
inline constexpr Row kOtherCellNames = {88, -1, -1, -1, -1, -1, -1, -1};
inline constexpr Row kOtherConsts = {56, 24, 24, 24, 40, 24, 40, 24};
inline constexpr Row kOtherFlags = {36, 48, 48, 48, 64, 48, 64, 48};
inline constexpr Row kOtherFrameSize = {-1, -1, 76, 76, 92, 76, 92, 76};
inline constexpr Row kOtherFreeNames = {80, -1, -1, -1, -1, -1, -1, -1};
inline constexpr Row kOtherFunction = {-1, 0, 16, 16, 16, 16, 16, 16};
inline constexpr Row kOtherGlobals = {48, 8, 24, 24, 24, 24, 24, 24};
inline constexpr Row kOtherHandlers = {-1, 40, 40, 40, 56, 40, 56, 40};
inline constexpr Row kOtherLocalKinds = {-1, 104, 104, 104, 120, 104, 120, 104};
inline constexpr Row kOtherLocalNames = {72, 96, 96, 96, 112, 96, 112, 96};
inline constexpr Row kOtherNames = {64, 32, 32, 32, 48, 32, 48, 32};
inline constexpr Row kOtherOwningThread = {-1, -1, -1, -1, 0, -1, 0, -1};
inline constexpr Row kOtherReferences = {0, 0, 0, 0, 12, 0, 12, 0};
inline constexpr Row kOtherSharedReferences = {-1, -1, -1, -1, 16, -1, 16, -1};
inline constexpr Row kOtherStackSize = {32, 68, 64, 64, 80, 64, 80, 64};
inline constexpr Row kOtherStackTop = {-1, 64, 64, 64, 64, -1, -1, -1};
inline constexpr Row kOtherStrHash = {24, 24, 24, 24, 40, 24, 40, 24};
inline constexpr Row kOtherUniqueId = {-1, -1, -1, -1, -1, -1, 200, -1};
inline constexpr Row kOtherValueStack = {64, -1, -1, -1, -1, 64, 64, 64};
inline constexpr Row kOwnerGenerator = {-1, 1, 1, 1, 1, 1, 1, 1};
inline constexpr Row kOwnerHidden = {-1, -1, -1, -1, -1, 4, 4, -1};
inline constexpr Row kOwnerShim = {-1, -1, 3, 3, 3, 3, 3, 3};
inline constexpr Row kOwnerThread = {-1, 0, 0, 0, 0, 0, 0, 0};
inline constexpr Row kPython = {310, 311, 312, 313, 313, 314, 314, 315};
inline constexpr Row kRuntimeInterpreters = {32, 40, 40, 632, 632, 808, 808, 936};
inline constexpr Row kStrAsciiData = {48, 48, 40, 40, 56, 40, 56, 40};
inline constexpr Row kStrAsciiFlag = {64, 64, 64, 64, 64, 64, 4096, 64};
inline constexpr Row kStrCompactData = {72, 72, 56, 56, 72, 56, 72, 56};
inline constexpr Row kStrCompactFlag = {32, 32, 32, 32, 32, 32, 2048, 32};
inline constexpr Row kStrDataPointer = {72, 72, 56, 56, 72, 56, 72, 56};
inline constexpr Row kStrKindShift = {2, 2, 2, 2, 2, 2, 8, 2};
inline constexpr Row kStrLength = {16, 16, 16, 16, 32, 16, 32, 16};
inline constexpr Row kStrState = {32, 32, 32, 32, 48, 32, 48, 32};
inline constexpr Row kThreadBaseFrame = {-1, -1, -1, -1, -1, -1, -1, 80};
inline constexpr Row kThreadCframe = {48, 56, 56, -1, -1, -1, -1, -1};
inline constexpr Row kThreadFrame = {24, -1, -1, 72, 72, 72, 72, 72};
inline constexpr Row kThreadId = {176, 152, 136, 152, 152, 152, 152, 176};
inline constexpr Row kThreadInterpreter = {16, 16, 16, 16, 16, 16, 16, 16};
inline constexpr Row kThreadNativeId = {-1, 160, 144, 160, 160, 160, 160, 184};
inline constexpr Row kThreadNext = {8, 8, 8, 8, 8, 8, 8, 8};
inline constexpr Row kThreadRootCframe = {264, 336, 272, -1, -1, -1, -1, -1};
inline constexpr Row kTypeBase = {256, 256, 256, 256, 272, 256, 272, 256};
inline constexpr Row kTypeBasicSize = {32, 32, 32, 32, 48, 32, 48, 32};
inline constexpr Row kTypeFlags = {168, 168, 168, 168, 184, 168, 184, 168};
inline constexpr Row kTypeHeapFlag = {512, 512, 512, 512, 512, 512, 512, 512};
inline constexpr Row kTypeName = {24, 24, 24, 24, 40, 24, 40, 24};
inline constexpr Row kTypeSubclasses = {360, 360, 360, 360, 376, 360, 376, 360};

inline constexpr std::initializer_list<uint64_t> kDebugOffsets[] = {
  {},
  {},
  {},
  {8750607829840520312, 51183856, 0, 283408, 608, 632, 194984, 7272, 7264, 7344,
   7400, 7656, 7640, 7648, 16, 7752, 0, 7768, 7760, 312, 0, 8, 16, 72, 152, 160,
   232, 32, 80, 8, 0, 56, 72, 70, 208, 112, 120, 128, 136, 68, 52, 96, 104, 200,
   16, 8, 416, 24, 88, 168, 32, 24, 16, 40, 24, 16, 48, 32, 40, 24, 16, 32, 16,
   24, 40, 16, 32, 64, 32, 16, 40, 240, 200},
  {8750607829840520312, 51183856, 1, 328384, 608, 632, 215616, 7272, 7264, 7344,
   7400, 7664, 7648, 7656, 16, 7760, 0, 7784, 7776, 312, 0, 8, 16, 72, 152, 160,
   232, 32, 80, 8, 0, 56, 72, 70, 224, 128, 136, 144, 152, 84, 68, 112, 120,
   216, 32, 24, 432, 40, 104, 184, 48, 40, 32, 56, 40, 32, 64, 48, 56, 40, 32,
   48, 32, 40, 56, 32, 48, 80, 48, 32, 56, 248, 200},
  {8750607829840520312, 51249392, 0, 316616, 784, 808, 225864, 7280, 7272, 7344,
   7360, 7408, 7688, 7672, 7680, 16, 7784, 0, 7800, 7792, 7992, 0, 832, 0, 8,
   16, 72, 152, 160, 232, 32, 88, 8, 0, 56, 80, 74, 64, 0, 216, 112, 120, 128,
   136, 68, 52, 96, 104, 208, 0, 16, 8, 416, 24, 88, 168, 40, 32, 16, 40, 24,
   16, 200, 24, 40, 32, 48, 32, 40, 24, 16, 32, 16, 24, 40, 16, 32, 64, 32, 16,
   40, 264, 192, 160, 24, 72, 67, 0, 8, 24, 304, 8076, 0, 4, 512},
  {8750607829840520312, 51249392, 1, 362368, 784, 808, 246720, 7280, 7272, 7344,
   7360, 7408, 7712, 7696, 7704, 16, 7808, 0, 7832, 7824, 8024, 17628, 832, 0,
   8, 16, 72, 152, 160, 232, 32, 88, 8, 0, 56, 80, 78, 64, 72, 240, 128, 136,
   144, 152, 84, 68, 112, 120, 232, 224, 32, 24, 432, 40, 104, 184, 56, 48, 32,
   56, 40, 32, 216, 40, 56, 48, 64, 48, 56, 40, 32, 48, 32, 40, 56, 32, 48, 80,
   48, 32, 56, 288, 192, 176, 40, 88, 83, 0, 8, 24, 304, 8108, 0, 4, 512},
  {8750607829840520312, 51314928, 0, 346568, 912, 936, 226240, 7272, 7264, 7336,
   7352, 7400, 7592, 7576, 7584, 16, 7736, 0, 7752, 7744, 7944, 0, 888, 0, 8,
   16, 72, 80, 88, 96, 176, 184, 256, 32, 36, 40, 136, 288, 0, 88, 8, 0, 56, 80,
   74, 64, 0, 216, 112, 120, 128, 136, 68, 52, 96, 104, 208, 0, 16, 8, 424, 24,
   88, 168, 32, 288, 944, 888, 40, 32, 16, 40, 24, 16, 200, 24, 40, 32, 48, 32,
   40, 24, 16, 32, 16, 24, 40, 16, 32, 64, 32, 16, 40, 56, 176, 112, 120, 1120,
   104, 160, 24, 72, 67, 0, 8, 24, 344, 8028, 0, 4, 512},
};
