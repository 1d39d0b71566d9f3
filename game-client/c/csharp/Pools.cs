using System;
using System.Collections.Generic;
using System.Text;
using System.Threading;

namespace Outrigger.Protobuf
{
    /// <summary>Creates the instances of one class without reflection. Only generated code uses it.</summary>
    public sealed class ObjectFactory
    {
        static int factoryCount;

        internal readonly Func<object> Create;
        internal readonly int Index = Interlocked.Increment(ref factoryCount) - 1;

        /// <summary>Each class has one factory, which is never freed.</summary>
        public ObjectFactory(Func<object> create) { Create = create; }
    }

    /// <summary>Lends the objects that one decoded message consists of.</summary>
    sealed class ObjectPool
    {
        sealed class Bucket
        {
            public readonly List<object> Objects = new List<object>();
            public int RentedCount;
            public long Generation;
        }

        Bucket[] buckets = new Bucket[0];
        long generation;

        public void ReleaseAll() => generation++;

        public object Rent(ObjectFactory factory)
        {
            if (factory.Index >= buckets.Length) Array.Resize(ref buckets, 2 * factory.Index + 1);
            var bucket = buckets[factory.Index] ?? (buckets[factory.Index] = new Bucket());
            if (bucket.Generation != generation)
            {
                bucket.Generation = generation;
                bucket.RentedCount = 0;
            }
            if (bucket.RentedCount == bucket.Objects.Count) bucket.Objects.Add(factory.Create());
            return bucket.Objects[bucket.RentedCount++];
        }
    }

    /// <summary>Returns the same string for the same short text, so that ids and names make no garbage.</summary>
    sealed class StringCache
    {
        public const int MaxBytes = 256;
        const int SlotCount = 16384;
        // Bounds the cost of a lookup, whatever strings a mod chooses.
        const int ProbeCount = 8;

        readonly string[] slots = new string[SlotCount + ProbeCount];
        readonly char[] characters = new char[MaxBytes];
        int evictionOffset;

        public string Decode(byte[] utf8, int start, int byteCount, out bool isNew)
        {
            var length = Encoding.UTF8.GetChars(utf8, start, byteCount, characters, 0);
            // FNV-1a
            var hash = 2166136261;
            for (var index = 0; index < length; index++) hash = unchecked((hash ^ characters[index]) * 16777619);
            var firstSlot = (int)((hash ^ hash >> 16) % SlotCount);
            var slot = firstSlot;
            isNew = false;
            for (; slot < firstSlot + ProbeCount && slots[slot] != null; slot++)
                if (IsMatch(slots[slot], length)) return slots[slot];
            if (slot == firstSlot + ProbeCount) slot = firstSlot + (evictionOffset = (evictionOffset + 1) % ProbeCount);
            isNew = true;
            return slots[slot] = new string(characters, 0, length);
        }

        bool IsMatch(string cached, int length)
        {
            if (cached.Length != length) return false;
            for (var index = 0; index < length; index++)
                if (cached[index] != characters[index]) return false;
            return true;
        }
    }
}
