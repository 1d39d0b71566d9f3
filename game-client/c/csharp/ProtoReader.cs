using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

// Only generated code calls these members, and each is named after the protobuf type that it reads.
#pragma warning disable 1591

namespace Outrigger.Protobuf
{
    /// <summary>Decodes messages that the library has checked, in which no field occurs twice.</summary>
    public sealed class ProtoReader
    {
        const uint Varint = 0, Fixed64 = 1, LengthDelimited = 2;
        const int EstimatedSlotBytes = 16;

        // Either may be null: the reader then allocates each message or string.
        readonly ObjectPool pool;
        readonly StringCache strings;
        byte[] bytes = Array.Empty<byte>();
        int position;
        // The end of the innermost length-delimited value.
        int limit;
        uint wireType;

        internal ProtoReader(ObjectPool pool, StringCache strings)
        {
            this.pool = pool;
            this.strings = strings;
        }

        /// <summary>Estimates the memory that pooled messages may retain through their fields.</summary>
        internal long AllocatedBytes { get; private set; }

        public static object Clone(IMessage message, ObjectFactory factory)
        {
            var writer = new ProtoWriter();
            writer.Encode(message);
            var reader = new ProtoReader(null, null) { bytes = writer.Bytes, limit = writer.Length };
            return reader.ReadRest(factory);
        }

        /// <summary>Copies a message from the library. Everything that was read before may now be reused.</summary>
        internal void Load(IntPtr source, UIntPtr length)
        {
            position = 0;
            limit = (int)length;
            if (bytes.Length < limit) bytes = new byte[Math.Max(limit, 2 * bytes.Length)];
            if (limit > 0) Marshal.Copy(source, bytes, 0, limit);
            pool?.ReleaseAll();
        }

        /// <summary>Returns the next field's number, or 0 at the end of the message.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int ReadFieldNumber()
        {
            if (position >= limit) return 0;
            var tag = ReadUInt32();
            wireType = tag & 7;
            return (int)(tag >> 3);
        }

        public void Skip()
        {
            if (wireType == Varint) ReadUInt64();
            else Advance(wireType == LengthDelimited ? ReadInt32() : wireType == Fixed64 ? 8 : 4);
        }

        /// <summary>Enters a length-delimited value, and returns the argument for <see cref="End"/>.</summary>
        public int Begin()
        {
            var outerLimit = limit;
            var length = ReadInt32();
            limit = position + length;
            return outerLimit;
        }

        public void End(int outerLimit) => limit = outerLimit;

        /// <summary>Returns the argument for <see cref="IsBefore"/>. An unpacked record has one item.</summary>
        public int BeginPacked()
        {
            var length = wireType == LengthDelimited ? ReadInt32() : 1;
            return position + length;
        }

        public bool IsBefore(int end) => position < end;

        /// <summary>Enters a wrapper such as Int32Value. False if it is empty, which stands for zero.</summary>
        public bool BeginWrapper() => ReadInt32() != 0 && ReadFieldNumber() != 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public ulong ReadUInt64()
        {
            var first = bytes[position++];
            return first < 0x80 ? first : ReadLongVarint(first);
        }

        public uint ReadFixed32()
        {
            var start = Advance(4);
            return bytes[start] | (uint)bytes[start + 1] << 8 | (uint)bytes[start + 2] << 16 | (uint)bytes[start + 3] << 24;
        }

        public long ReadSInt64()
        {
            var zigzag = ReadUInt64();
            return (long)(zigzag >> 1) ^ -(long)(zigzag & 1);
        }

        public bool ReadBool() => ReadUInt64() != 0;
        public uint ReadUInt32() => unchecked((uint)ReadUInt64());
        public int ReadInt32() => unchecked((int)ReadUInt64());
        public long ReadInt64() => unchecked((long)ReadUInt64());
        public int ReadSInt32() => unchecked((int)ReadSInt64());
        public ulong ReadFixed64() => ReadFixed32() | (ulong)ReadFixed32() << 32;
        public int ReadSFixed32() => unchecked((int)ReadFixed32());
        public long ReadSFixed64() => unchecked((long)ReadFixed64());
        public float ReadFloat() => BitConverter.Int32BitsToSingle(ReadSFixed32());
        public double ReadDouble() => BitConverter.Int64BitsToDouble(ReadSFixed64());

        public string ReadString()
        {
            var length = ReadInt32();
            var start = Advance(length);
            var isNew = true;
            var text = strings != null && length <= StringCache.MaxBytes
                ? strings.Decode(bytes, start, length, out isNew)
                : Encoding.UTF8.GetString(bytes, start, length);
            if (isNew) AllocatedBytes += 2 * length + EstimatedSlotBytes;
            return text;
        }

        public ArraySegment<byte> ReadBytes()
        {
            var length = ReadInt32();
            var view = new ArraySegment<byte>(bytes, Advance(length), length);
            return pool != null ? view : new ArraySegment<byte>(view.ToArray());
        }

        public object ReadMessage(ObjectFactory factory)
        {
            var outerLimit = Begin();
            var message = ReadRest(factory);
            End(outerLimit);
            return message;
        }

        /// <summary>Returns the zero value of a message field that is absent.</summary>
        public object ReadEmpty(ObjectFactory factory)
        {
            var outerLimit = limit;
            limit = position;
            var message = ReadRest(factory);
            End(outerLimit);
            return message;
        }

        public void Add<T>(List<T> list, T item)
        {
            if (list.Count == list.Capacity) AllocatedBytes += (list.Count + 4) * EstimatedSlotBytes;
            list.Add(item);
        }

        public void Add<TKey, TValue>(Dictionary<TKey, TValue> map, TKey key, TValue value)
        {
            if (map.Count == map.EnsureCapacity(0)) AllocatedBytes += (map.Count + 4) * 2 * EstimatedSlotBytes;
            map[key] = value;
        }

        internal object Create(ObjectFactory factory) => pool != null ? pool.Rent(factory) : factory.Create();

        internal object ReadRest(ObjectFactory factory)
        {
            var message = Create(factory);
            ((IMessage)message).ReadFrom(this);
            return message;
        }

        int Advance(int byteCount)
        {
            position += byteCount;
            return position - byteCount;
        }

        ulong ReadLongVarint(byte last)
        {
            var value = last & 0x7FUL;
            for (var shift = 7; last >= 0x80; shift += 7)
            {
                last = bytes[position++];
                value |= (last & 0x7FUL) << shift;
            }
            return value;
        }
    }
}
